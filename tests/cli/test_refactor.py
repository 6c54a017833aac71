"""`ferrule refactor` and the moves file on the real engine."""

import json
import subprocess

import pytest
from support import Engine, Provider, Stack
from support.rpc import MONITOR, Client

from .conftest import COMMANDS, Result
from .moves import FILE, QUEUE, SITE, address, moves_file, program, short
from .programs import THING

OBJECT, RULE = "lab:index:Object", "lab:index:Rule"


class Constructing(Provider):
    """Makes each remote component with one child, whose name is an input."""

    def Construct(self, request):
        with Client(MONITOR, request.monitorEndpoint) as monitor:
            urn = monitor.RegisterResource(type=request.type, name=request.name, parent=request.parent).urn
            monitor.RegisterResource(type=THING, name=request.inputs["child"], custom=True, parent=urn)
        return {"urn": urn}


@pytest.fixture
def stack(engine, tmp_path):
    stack = Stack(engine, tmp_path, packages=("lab", "aws"))
    stack.provider = Constructing()
    stack.provider.rules = {"*": {"forceNew": ["key", "name"]}}
    with stack:
        yield stack


def refactor(stack, *arguments, sdk=None, package="python"):
    command = [*COMMANDS[package], "refactor", stack.project, "--stack", "dev", *arguments]
    env = stack.command(sdk=sdk).env
    process = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    return Result(process.returncode, process.stdout, process.stderr)


def calls(outcome):
    return sorted(f"{call['call']} {call['name']}" for call in outcome.calls)


def shop(is_refactored):
    """Twenty resources, and the same after a refactor of every kind, with two edits."""

    def pick(before, after):
        return after if is_refactored else before

    site, data = pick("web", "storefront"), pick(None, "data")
    resources = [{"name": site, "type": SITE}, *[{"name": "data", "type": "shop:index:Data"}] * is_refactored]
    for index in range(3):
        bucket = f"{site}-bucket{index}"
        rule = {"key": f"@{bucket}", "tags": {"team": pick("red", "blue") if index == 0 else "red"}}
        resources += [
            {"name": bucket, "type": OBJECT, "parent": site},
            {"name": f"{site}-rule{index}", "type": RULE, "parent": site, "inputs": rule},
        ]
    for index, tenant in enumerate(["ada", "bo", "cy", "di"]):
        queue = f"queue-{pick(index, tenant)}"
        resources += [
            {"name": queue, "type": QUEUE, "inputs": {"name": tenant}},
            {
                "name": f"grant-{pick(index, tenant)}",
                "type": RULE,
                "inputs": {"key": f"@{queue}", "can": "read"},
            },
        ]
    login = {"key": "pg", "password": {"$secret": "MARK-password"}, "tags": {"team": pick("MARK1", "MARK2")}}
    return [
        *resources,
        {"name": pick("db", "orders"), "parent": data, "inputs": login},
        {"name": "cache", "parent": data, "inputs": {"key": "redis"}},
        {"name": pick("disk", "data-disk"), "type": OBJECT, "parent": data, "inputs": {"size": 7}},
        {"name": "cdn", "parent": pick(site, None), "inputs": {"key": "edge"}},
        {"name": pick("dns", "zone"), "inputs": {"key": "example"}},
    ]


def test_twenty_resources_are_kept_with_the_fewest_moves(stack, language):
    stack.write(program(language, shop(False)))
    stack.up()
    ids = {it["id"] for it in stack.resources().values() if "id" in it}
    stack.write(program(language, shop(True)))

    result = refactor(stack, "--write", "--json", package=language)
    report = result.json
    assert (result.code, report["written"], "MARK" in result.stdout + result.stderr) == (0, True, False)
    tenants = list(enumerate(["ada", "bo", "cy", "di"]))
    assert {short(it): it["differences"] for it in report["moves"]} == {
        **{f"{kind}-{index}>{kind}-{name}": [] for kind in ("queue", "grant") for index, name in tenants},
        **{move: [] for move in ["web>storefront", "cache>cache", "disk>data-disk", "cdn>cdn", "dns>zone"]},
        "db>orders": ["tags.team"],
    }
    edited = [short(it) for it in report["inherited"] if it["differences"]]
    assert (len(report["inherited"]), edited) == (6, ["web-rule0>storefront-rule0"])
    assert report["omitted"] == report["shifts"] == report["choices"] == report["conflicts"] == []
    written = json.loads((stack.project / FILE).read_text())
    assert written == {
        "version": 1,
        "moves": [{"from": it["from"], "to": it["to"]} for it in report["moves"]],
    }

    assert calls(stack.up()) == ["Update orders", "Update storefront-rule0"]
    assert {it["id"] for it in stack.resources().values() if "id" in it} == ids
    again = refactor(stack, "--write", "--json").json
    assert ([it["status"] for it in again["existing"]], again["written"]) == (["applied"] * 14, False)


@pytest.mark.parametrize("engine", ["current"], indirect=True)
def test_what_gets_no_move_is_explained_and_nothing_is_written_unasked(stack):
    def version(name, key, twins, tenants, moved):
        return [
            {"name": name, "inputs": {"key": key, "size": 1}},
            {"name": f"{name}-log", "type": RULE, "inputs": {"size": 1, "days": key}, "protect": True},
            *({"name": twin, "type": OBJECT} for twin in twins),
            *({"name": f"q{at}", "type": QUEUE, "inputs": {"name": it}} for at, it in enumerate(tenants)),
            {"name": moved, "type": "lab:index:Moved"},
        ]

    stack.write(program("node", version("old", 1, "ab", ["ada", "bo"], "first")))
    stack.up()
    file = moves_file(("first", "second"), ("x", "y"), type_="lab:index:Moved")
    stack.write(program("node", version("new", 2, "cd", ["bo"], "second")) | file)
    result = refactor(stack)
    assert (result.code, (stack.project / FILE).read_text()) == (0, file[FILE]), result.stderr
    for text in [
        "line 2, pending: `first` -> `second` (lab:index:Moved)\n  line 3, not in this stack: `x` -> `y`",
        f"New moves:\n  `old-log` -> `new-log` ({RULE})\n",
        "      check this pair: the inputs differ at `days`\n",
        f"`old` -> `new` ({THING})\n      it would be replaced even with a move\n",
        f"by a key instead of its position, and run this command again:\n  `q1` -> `q0` ({QUEUE})\n",
        f"- deleted: `a` ({OBJECT}), `b` ({OBJECT})\n    created: `c` ({OBJECT}), `d` ({OBJECT})\n",
        "These would still stop a deployment [same-object]:",
        f"Run again with --write to add 1 move to {FILE}.\n",
    ]:
        assert text in result.stdout, result.stdout


def test_writing_keeps_the_files_moves_and_line_ends_and_leaves_out_a_secret(stack):
    def version(name, hidden):
        return [
            {"name": name},
            {"name": hidden, "type": RULE, "inputs": {"token": {"$secret": "MARK-token"}}},
        ]

    stack.write(program("node", version("old", "login")))
    stack.up()
    stack.write(program("node", version("new", "login-MARK-token")))
    (stack.project / FILE).write_text(moves_file(("x", "y"))[FILE], newline="\r\n")
    result = refactor(stack, "--write")
    written = (stack.project / FILE).read_bytes().decode()
    assert [short(it) for it in json.loads(written)["moves"]] == ["x>y", "old>new"]
    assert written.count("\n") == written.count("\r\n")
    assert "its name contains a secret" in result.stdout
    assert "MARK" not in written + result.stdout + result.stderr
    assert [it.name for it in stack.project.glob("ferrule.*")] == [FILE]


def test_a_program_on_the_official_sdk_gets_no_file(stack):
    stack.write(program("node", [{"name": "old"}]))
    stack.up()
    stack.write(program("node", [{"name": "new"}]))
    result = refactor(stack, "--write", sdk="official")
    assert (result.code, (stack.project / FILE).exists()) == (1, False)
    assert "the moves had no effect" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("is_in_another_project", [False, True])
def test_a_program_that_would_not_find_the_file_gets_none(tmp_path, is_in_another_project):
    main = tmp_path / "elsewhere"
    main.mkdir()
    if is_in_another_project:
        (main / "Pulumi.yaml").write_text("name: other\nruntime: python\n")

    def write(name):
        stack.write(program("python", [{"name": name}]))
        stack.manifest["main"] = "../elsewhere"
        for file in stack.project.glob("*.py"):
            file.replace(main / file.name)

    with Stack(Engine.old(), tmp_path) as stack:
        write("old")
        stack.up()
        write("new")
        result = refactor(stack, "--write")
    assert (result.code, (stack.project / FILE).exists()) == (1, False), result
    assert "the moves had no effect" in result.stderr


def test_a_stack_that_is_behind_makes_every_move_at_once(stack, language):
    def version(site, child, remote):
        return [
            {"name": site, "type": SITE},
            {"name": f"{site}-{child}", "parent": site},
            {"name": f"{site}-same", "parent": site},
            {"name": "remote", "type": "lab:index:Remote", "inputs": {"child": remote}, "remote": True},
        ]

    stack.write(program(language, version("a", "x", "inner")))
    stack.up()
    file = moves_file(
        (address("a", SITE), address("b", SITE)),
        (address("b-x", THING, SITE), address("b-y", THING, SITE)),
        (address("b", SITE), address("c", SITE.upper())),
        (address("inner", THING, "lab:index:Remote"), address("core", THING, "lab:index:Remote")),
    )
    stack.write(program(language, version("c", "y", "core")) | file)
    outcome = stack.up(check=False)
    assert outcome.calls == []
    if stack.engine == Engine.current():
        assert (outcome.code, sorted(stack.resources())) == (0, ["c", "c-same", "c-y", "core", "remote"])
    else:
        assert (outcome.code != 0, "doesn't name its parent" in outcome.output) == (True, True)


def test_an_update_that_stopped_halfway_is_finished(stack):
    def version(site, parent, size):
        return [
            {"name": "top", "type": "shop:index:Top"},
            {"name": site, "type": SITE, "parent": parent},
            {"name": "first", "parent": "top", "inputs": {"size": size}},
            {"name": f"{site}-late", "parent": site, "inputs": {"after": "@first"}},
        ]

    stack.write(program("node", version("a", None, 1)))
    stack.up()
    file = moves_file((address("a", SITE), address("b", SITE, "shop:index:Top")))
    stack.write(program("node", version("b", "top", 2)) | file)
    stack.provider.failures["Update", "first"] = 1
    assert stack.up(check=False).code != 0
    assert {"b", "a-late"} <= set(stack.resources())
    assert calls(stack.up()) == ["Update first"]
    assert "b-late" in stack.resources()


def test_a_move_that_cant_work_stops_the_run_before_any_deletion(stack):
    def up(key, names, *moves):
        resources = [{"name": "first", "inputs": {"key": key}}, *({"name": name} for name in names)]
        stack.write(program("node", resources) | moves_file(*moves))
        return stack.up(check=False)

    stack.provider.rules["*"]["deleteBeforeReplace"] = True
    assert up(1, "ab").code == 0
    for outcome, message in [
        (up(2, "bca", ("a", "c")), "the program still declares `a`"),
        (up(2, "b", ("a", "b")), "the state has both"),
        (up(2, "b", ("a", "c"), ("a", "d")), "at line 3: the move at line 2 has the same `from`"),
    ]:
        assert (outcome.code != 0, outcome.calls, message in outcome.output) == (True, [], True), (
            outcome.output
        )
    # The old name is in use again.
    outcome = up(1, "ab", ("a", "b"))
    assert (outcome.code, outcome.calls) == (0, []), outcome.output
