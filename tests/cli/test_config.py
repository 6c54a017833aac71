"""Project and stack files mean to `ferrule` what they mean to the real CLI."""

import json
import subprocess

import pytest
from support import Stack

from .conftest import COMMANDS
from .programs import python

ECHO = python('import json, os; thing("a", json.loads(os.environ["PULUMI_CONFIG"]))')
TEXT = r"""1.10 True FALSE 0644 0o17 0x1F 0b11 089 1_000 +5 -0 -7 1. .5 1e3 1e21 1.5e-7 0.000001
    12345678901234567890 123456789012345678901234 null ~ yes off 1:30 0x 1e '1.10' "0644" 2024-01-02 2024-1-2
    2024-02-30 2024-01-02T03:04:05Z 2024-01-02t03:04:05.250+02:00 2024-01-02T03:04:05 "2024-01-02" a<b>&c
    "\u2028é\t" .git +x"""
WORDS = [*TEXT.split(), "2024-01-02 03:04:05", "!!str 1.10", "!!float 2", "!!binary aGk=", ""]
NESTED = """
  base: &b {a: 1, z: 0}
  merged: {<<: *b, z: 2}
  several: {<<: [{a: 2}, *b], c: 2}
  keys: {1.10: a, true: b, B: c, a: d}
  empty: {}
  lab:config:zone: north
  text: |
    two
    lines
"""
EVERY_WORD = "config:\n" + "".join(
    f"  top{at}: {word}\n  inner{at}:\n    field: {word}\n    list:\n      - {word}\n"
    for at, word in enumerate(WORDS)
)
DEFAULTS = """config:
  t: True
  m: 0644
  list: [1, 1.50]
  db.size: small
  db.count: "3"
  db.code: "03"
  hosts[0].name: a
  given.kept: default
  given.added: default
  plain: default
  typed: {type: integer, default: 3}
  ratio: {default: 1.50}
  names: {type: array, items: {type: string}, default: [a]}
  lab:tier: {value: {free: true}}
  lab:zone: north
"""
HEAD = "name: project\nruntime: nodejs\n"

SAME = {
    "words": {"Pulumi.yaml": HEAD, "Pulumi.dev.yaml": EVERY_WORD + NESTED},
    "defaults": {
        "Pulumi.yaml": HEAD + DEFAULTS,
        "Pulumi.dev.yaml": "config: {given: {kept: 1}, plain: own}\n",
    },
    "folder": {"Pulumi.yaml": HEAD + "config: stacks\n", "stacks/Pulumi.dev.yaml": "config: {a: b}\n"},
    "json": {
        "Pulumi.json": '{"name": "project", "runtime": "nodejs"}',
        "Pulumi.dev.json": r'{"config": {"face": "\ud83d\ude00", "n": 1.0, '
        '"big": 9007199254740993, "o": [null], "none": null}}',
        "Pulumi.dev.yaml": "config: {stale: 1}\n",
    },
}
REFUSED = {
    "unset": ("size: {type: string}", "{}"),
    "integer": ("size: {type: integer}", "{size: big}"),
    "items": ("size: {type: array, items: {type: boolean}}", "{size: [true, 1]}"),
    "clear": ("size: {type: string, secret: true}", "{size: visible}"),
    "foreign": ("lab:size: {default: 1}", "{}"),
}


@pytest.fixture(scope="module")
def engine_gives(current_engine, tmp_path_factory):
    """The configuration with which the real engine starts a program, or None if it starts none."""
    with Stack(current_engine, tmp_path_factory.mktemp("real")) as stack:
        salt, started = (stack.project / "Pulumi.dev.yaml").read_text(), []
        stack.inline(lambda monitor: None)
        stack._host._run_inline = lambda request: started.append(dict(request.config))

        def run(files):
            started.clear()
            command = stack.command("preview", "--stack", "dev")
            for stale in stack.project.glob("Pulumi.*"):
                stale.unlink()
            for name, text in files.items():
                (stack.project / name).parent.mkdir(exist_ok=True)
                (stack.project / name).write_text(text + salt * name.endswith("dev.yaml"))
            command.start().communicate()
            return started[0] if started else None

        yield run


def echoed(ferrule, files, flags="", **options):
    result = ferrule(f"inspect a.py --json {flags}", files | {"a.py": ECHO}, **options)
    return next(it["inputs"] for it in result.json["requests"] if it.get("name") == "a")


@pytest.mark.parametrize("case", SAME)
def test_a_program_gets_what_the_engine_gives(ferrule, engine_gives, case):
    assert echoed(ferrule, SAME[case]) == engine_gives(SAME[case])


@pytest.mark.parametrize("case", REFUSED)
def test_what_the_engine_refuses_the_plan_refuses(ferrule, engine_gives, case):
    declared, values = REFUSED[case]
    files = {"Pulumi.yaml": f"{HEAD}config:\n  {declared}\n", "Pulumi.dev.yaml": f"config: {values}\n"}
    assert engine_gives(files) is None
    result = ferrule("plan a.py --json", files | {"a.py": ECHO})
    assert (result.code, result.steps, "size`" in result.json["error"]["message"]) == (1, [], True)


def test_a_flag_gives_a_declared_value(ferrule):
    files = {"Pulumi.yaml": HEAD + "config: {size: {type: integer}, o.b: x}\n"}
    given = echoed(ferrule, files, '--config size=3 --config o={"a":1} --config raw=[1.0]')
    assert given == {"project:size": "3", "project:o": '{"a":1,"b":"x"}', "project:raw": "[1.0]"}


def test_a_stack_without_a_file_is_reported_and_vouches_for_nothing(ferrule):
    files = {"Pulumi.yaml": HEAD, "Pulumi.dev.yaml": "", "a.py": ECHO, "b.py": ECHO + "# edited"}
    result = ferrule("plan a.py --stack dve --before b.py --keep a --json", files)
    assert result.code == 3
    assert result.json["warnings"] == [
        "the stack `dve` has no stack file, so it is planned without one; did you mean `dev`? "
        "[incomplete-plan]"
    ]
    assert ferrule("plan a.py --before b.py --keep a").code == 0


def test_a_mistyped_stack_does_not_turn_the_keep_setting_off(ferrule):
    files = {"Pulumi.yaml": HEAD, "Pulumi.prod.yaml": "config: {ferrule:keep: ['*']}", "a.py": ECHO}
    result = ferrule("plan a.py --stack prdo --json", files)
    assert result.code == 1 and "the ferrule:keep that `prod` has" in result.json["error"]["message"]
    assert ferrule("plan a.py --stack new", {"Pulumi.new.yaml": ""}).code == 0


def test_a_packages_own_aliases_get_no_hint_after_a_rename(ferrule):
    aliased = 'thing("%s", {}, aliases=[pulumi.Alias(type_="lab:old:Thing")])'
    result = ferrule("plan b.py --before a.py", {f"{it}.py": python(aliased % it) for it in "ab"})
    assert result.code == 0 and "1 to delete" in result.stdout and "no alias of" not in result.stdout


def test_the_organization_comes_from_the_stacks_name(ferrule):
    files = {"a.py": python("print(pulumi.get_organization(), pulumi.get_stack())")}
    assert ferrule("inspect a.py --stack acme/shop/dev", files).stderr == "acme dev\n"


def test_node_arguments_are_split_as_a_shell_would(ferrule):
    files = {
        "Pulumi.yaml": "name: a\nruntime:\n  name: nodejs\n  options:\n"
        '    nodeargs: --require "./my hook.js"\n',
        "my hook.js": 'console.error("hooked")',
        "index.js": "",
    }
    result = ferrule("plan .", files, package="node")
    assert (result.code, "hooked" in result.stderr) == (0, True)


def test_the_wait_limit_ends_a_plan(ferrule):
    program = python(
        "import asyncio\n"
        "loop = asyncio.get_running_loop(); future = loop.create_future()\n"
        'thing("a", {"v": future})'
    )
    result = ferrule("plan a.py --config ferrule:waitLimit=0.5 --json", {"a.py": program})
    assert (result.code, "ferrule:waitLimit" in result.json["error"]["message"]) == (1, True)


WIDE = f"a: &a [{'x, ' * 3000}]\nb: [{'*a, ' * 3000}]\n"
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
LONG = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 30_000}]\n"
DEEP = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(500))


@pytest.mark.parametrize(
    "text", [WIDE, LAUGHS, LONG, DEEP, "a: &a [*a]", "a: " + "[" * 100_000], ids=range(6)
)
@pytest.mark.parametrize("name", ["Pulumi.yaml", "Pulumi.dev.yaml"])
def test_a_file_that_runs_away_is_refused(tmp_path, name, text):
    (tmp_path / "a.py").write_text("")
    (tmp_path / name).write_text(text)
    limited = ["sh", "-c", 'ulimit -v 500000 && exec "$@"', "sh", *COMMANDS["python"]]
    result = subprocess.run([*limited, "plan", tmp_path / "a.py"], capture_output=True, text=True)
    assert (result.returncode, f"{name}: " in result.stderr) == (2, True), result.stderr


def test_tabs_a_byte_order_mark_and_windows_line_ends_change_nothing(ferrule):
    files = {"Pulumi.yaml": json.dumps({"name": "project", "runtime": "python"}, indent="\t")}
    assert echoed(ferrule, files | {"Pulumi.dev.yaml": "\ufeffconfig:\r\n  a: b\r\n"}) == {"project:a": "b"}
