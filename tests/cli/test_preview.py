"""`ferrule preview` on the real CLI."""

import json
import os
import signal
import stat
import subprocess

import pytest
from support import Engine, Stack

from .conftest import COMMANDS, Result
from .programs import THING, python

URN = f"urn:pulumi:dev::project::{THING}::"
PROGRAM = """import os
def pick(before, after):
    return after if os.environ.get("AFTER") else before
if os.environ.get("AFTER") == "broken":
    raise ValueError("boom")
secret = pulumi.Output.secret
found = pulumi.runtime.invoke("lab:index:find", {"name": "north"}).value
thing("db", {"size": pick("MARK1", "MARK2"), "zone": found["name"], "login": secret({"MARK": pick(1, 2)})})
thing("quiet", {"size": 1})
bucket = thing("bucket", {"key": pick("MARK1", "MARK2")}, delete_before_replace=True)
thing("policy", {"key": bucket.id})
thing("site", {"logs": bucket.id})
thing("web", {"size": 1}, depends_on=[bucket])
thing("watched", {"spec": {"replicas": pick(1, 2)}}, replace_on_changes=["spec.replicas"])
thing(pick("old", "new"), {"size": 1})
thing(pick("former", "renamed"), {"size": 2}, aliases=[pulumi.Alias(name="former")])
served = thing("served", {"size": 1}, provider=pulumi.ProviderResource("lab", "own", {"zone": bucket.id}))
thing("reader", {"key": served.id})"""


@pytest.fixture(scope="module")
def real(engine, tmp_path_factory):
    with Stack(engine, tmp_path_factory.mktemp("real")) as stack:
        stack.provider.rules = {"*": {"forceNew": ["key"]}}
        token = {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "value": "MARK"}
        stack.provider.Invoke = lambda request: {"return": dict(request.args) | {"token": token}}
        stack.write({"__main__.py": python(PROGRAM)})
        stack.up()
        stack.is_current = engine == Engine.current()
        yield stack


def preview(stack, *arguments, after="yes"):
    env = stack.command(env={"AFTER": after}).env
    command = [*COMMANDS["python"], "preview", stack.project, "--stack", "dev", *arguments]
    process = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    return Result(process.returncode, process.stdout, process.stderr)


def stopped(result):
    return {it["name"]: it["outcome"] for it in result.json["gate"]["stopped"]}


def test_steps_are_explained_by_places_and_gated(real):
    result = preview(real, "--keep", THING, "--json")
    reasons = {step["name"]: step["reasons"] for step in result.json["steps"]}
    assert reasons["db"] == ["updated: `login.[secret]` changed", "updated: `size` changed"]
    assert reasons["bucket"][0] == "replaced: `key` changed and the provider can't update it in place"
    assert reasons["policy"] == ["deleted first: its input `key` comes from `bucket`"]
    assert reasons["site"][1] == "upstream: its input `logs` comes from `bucket`, which is replaced"
    assert "replaceWith" in reasons["web"][0]
    assert 'aliases=[pulumi.Alias(name="old")]' in reasons["new"][1]
    assert "the engine didn't ask" in " ".join(reasons["served"])
    if real.is_current:
        assert reasons["watched"] == ["replaced: `spec.replicas` changed and is in replaceOnChanges"]
    assert stopped(result) == {
        **dict.fromkeys(["bucket", "policy", "watched"], "replace"),
        **dict.fromkeys(["served", "reader", "site"], "uncertain"),
        "old": "delete",
    }
    assert URN + "former" in result.json["gate"]["kept"]
    assert (result.code, "MARK" in result.stdout + result.stderr) == (3, False)
    assert result.stderr.startswith("running `pulumi preview`\n")


HIDDEN = """import os
after = os.environ.get("AFTER")
pick = lambda before, later: later if after else before
u = thing("u", {"size": pick(1, 2), "label": "u"})
thing("by-read", {"key": thing("seen", {"label": None}, id=u.id).label})
thing("by-function", {"key": pulumi.runtime.invoke_output("lab:index:find", {"id": u.id}).apply(str)})
thing("by-id", {"key": u.id})
group = pick(lambda: thing("group", {}), lambda: None)()
thing("member", {}, deleted_with=group)
thing("adopted", {"size": 1}, import_=pick(None, "spare"))
thing("eu", {}, provider=pulumi.ProviderResource("lab", "default-eu"))
thing(pick("old", "new"), {"size": 7}, aliases=[pulumi.Alias(name="odl")])
thing("successor", {"key": pick(1, 2), "size": pick(1, 2)}, ignore_changes=["size"])
ignored = [] if after == "mended" else ["password"]
thing("login", {"password": pick("MARK", pulumi.Output.secret("MARK"))}, ignore_changes=ignored)"""


def test_what_a_preview_hides_is_found(current_engine, tmp_path):
    with Stack(current_engine, tmp_path) as stack:
        stack.provider.rules = {"*": {"forceNew": ["key"]}}
        stack.provider.live["spare"] = {"size": 1}
        stack.write({"__main__.py": python(HIDDEN)})
        stack.up()
        result = preview(stack, "--keep", THING, "--keep", "default-eu", "--json")
        stack.up(env={"AFTER": "mended"})
        assert "MARK" not in json.dumps(stack.resources(show_secrets=False)["login"]["inputs"])
    assert stopped(result) == {
        **dict.fromkeys(["by-read", "by-function", "member"], "uncertain"),
        **dict.fromkeys(["adopted", "successor"], "replace"),
        **dict.fromkeys(["group", "old"], "delete"),
    }
    reasons = {step["name"]: " ".join(step["reasons"]) for step in result.json["steps"]}
    assert "the replacement takes the program's `size`" in reasons["successor"]
    assert ("looked for `odl`" in reasons["new"], "apply" in reasons["old"]) == (True, False)
    assert [it.split(" is ")[0] for it in result.json["warnings"] if "[ignored-secret]" in it] == [
        "`password` of `login`"
    ]


def test_provider_previews_are_never_switched_off(ferrule, tmp_path):
    cli = tmp_path / "pulumi"
    cli.write_text("""#!/bin/sh\n[ -z "$PULUMI_DISABLE_PROVIDER_PREVIEW" ] && echo '{"changeSummary": {}}'""")
    cli.chmod(0o755)
    assert (
        ferrule("preview", env={"PATH": str(tmp_path), "PULUMI_DISABLE_PROVIDER_PREVIEW": "true"}).code == 0
    )


def test_a_resource_that_a_preview_leaves_out_is_a_doubt_also_in_a_saved_one(real, ferrule):
    keep = ["--keep", "db", "--keep", "watched", "--keep", "quiet", "--json"]
    targets = ["--target", URN + "db", "--target", URN + "quiet"]
    assert stopped(preview(real, *keep, "--", *targets)) == {"watched": "uncertain"}
    flags = ["preview", "--stack", "dev", "--json", "--show-sames", "--show-replacement-steps", *targets]
    saved = real.command(*flags, env={"AFTER": "yes"}).start().communicate()[0]
    assert stopped(ferrule(["preview", "--from", "p.json", *keep], {"p.json": saved})) == {
        "watched": "uncertain"
    }
    cut = ferrule("preview --from cut.json --keep db", {"cut.json": saved[: len(saved) // 2]})
    assert (cut.code, "cut.json: not a whole preview" in cut.stderr) == (2, True)


def test_a_preview_that_fails_never_passes(real):
    result = preview(real, "--keep", "db", "--json", after="broken")
    assert (result.code, result.json["error"]["kind"], result.json["gate"]["passed"]) == (1, "preview", False)
    assert "boom" in result.json["error"]["message"]
    result = preview(real, "--", "--no-such-flag")
    assert (result.code, "--no-such-flag" in result.stderr) == (1, True)


def test_recorded_mocks_serve_a_plan_from_the_state(real, ferrule, tmp_path):
    mocks = tmp_path / "mocks.json"
    mocks.write_text('{"outputs": {"db": {"arn": "kept"}}}')
    result = preview(real, "--record", mocks, "--keep", "*", after="")
    assert (result.code, "read the file before you commit it" in result.stderr) == (0, True)
    case = {"args": {"name": "north"}, "result": {"name": "north"}, "incomplete": True}
    assert json.loads(mocks.read_text()) == {
        "invokes": {"lab:index:find": [case]},
        "outputs": {"db": {"arn": "kept"}},
    }
    assert stat.S_IMODE(mocks.stat().st_mode) == 0o600
    files = {"a.py": python(PROGRAM), "state.json": json.dumps(real.export())}
    planned = ferrule("plan a.py --state state.json --mocks mocks.json --json", files)
    assert {step["op"] for step in planned.json["steps"]} == {"same"}


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "hello", '{"version": 3, "deployment": {}}', '{"steps": "MARK"}']
)
def test_a_file_that_is_no_preview_is_named(ferrule, text):
    result = ferrule("preview --from p.json", {"p.json": text})
    assert (result.code, "p.json: not a whole preview" in result.stderr, "MARK" in result.stderr) == (
        2,
        True,
        False,
    )


def test_a_missing_cli_is_named(ferrule, tmp_path):
    result = ferrule("preview --keep db", env={"PATH": str(tmp_path)})
    assert (result.code, "`pulumi`, is not on PATH" in result.stderr) == (2, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_reaches_the_cli_once_and_the_preview_never_passes(tmp_path, language, number):
    cli = tmp_path / "pulumi"
    cli.write_text(
        "#!/bin/sh\ntrap 'echo interrupted >&2; stop=1' INT TERM\necho ready >&2\n"
        'while [ -z "$stop" ]; do sleep 0.1; done\necho \'{"steps": [], "changeSummary": {}}\'\n'
    )
    cli.chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*COMMANDS[language], "preview"], env=env, start_new_session=True, **pipes
    ) as process:
        next(line for line in process.stderr if "ready" in line)
        os.killpg(process.pid, number)
        said, printed = process.stderr.read(), process.stdout.read()
    assert (process.returncode, said.count("pulumi: interrupted"), "was interrupted" in printed) == (
        1,
        1,
        True,
    )
