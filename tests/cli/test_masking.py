"""No secret that Ferrule knows is in what the command or the test stack relays or writes."""

import json
import os
import pty

import pytest
from ferrule.testing import Stack as OfflineStack
from support import Engine, Stack, write_program

from .programs import SUFFIX, THING, python, source
from .test_doctor import OURS
from .test_preview import preview

#: Every secret here has this word in each of its lines, in any spelling.
WORD = "hunter"
PASSWORD = f'{WORD}\'s "pass\\word" é\n{WORD}2'
PROJECT = {
    "Pulumi.yaml": "name: shop\nruntime: python\n",
    "Pulumi.dev.yaml": "config:\n  shop:pw:\n    secure: v1:abc\n",
}
LEAKS = """import json, sys, time, urllib.parse
def leak(pw):
    print("printed", pw, repr(pw), json.dumps(pw), pw.encode(), urllib.parse.quote(pw))
    print(pw[:3], end="", file=sys.stderr, flush=True)
    time.sleep(0.1)
    print(pw[3:], file=sys.stderr)
    pulumi.log.info(f"told {pw}")
    pulumi.log.warn(f"warned {pw}")
    return int(pw)
thing("a", {"n": pulumi.Config().require_secret("pw").apply(leak)})"""


def secret(**fields):
    return {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", **fields}


@pytest.mark.parametrize("line", ["plan", "plan --json", "plan --markdown", "inspect --json", "doctor"])
def test_secret_configuration_in_output_logs_and_tracebacks(ferrule, line):
    files = PROJECT | {"__main__.py": python(LEAKS)}
    result = ferrule([*line.split(), ".", "--config", f"pw={PASSWORD}"], files, env=OURS)
    shown = result.stdout + result.stderr
    assert (result.code, "hun" in shown, "ter" + "2" in shown) == (1, False, False), shown
    for words in ("printed [secret]", "told [secret]", "warned [secret]", "with base 10: '[secret]'"):
        assert words in shown


def test_a_value_that_is_printed_before_a_request_marks_it(ferrule, language):
    name = f"a.{SUFFIX[language]}"
    program = source(
        language,
        python='import time; print("early hunter2", flush=True); time.sleep(0.5)\n'
        'thing("a", {"db": pulumi.Output.secret({"users": ["hunter2"]}), "plain": "x hunter2"})',
        node='console.log("early hunter2"); setTimeout(() => '
        'thing("a", {db: pulumi.secret({users: ["hunter2"]}), plain: "x hunter2"}), 500)',
    )
    result = ferrule(f"inspect {name}", {name: program}, package=language)
    assert (result.stderr, 'plain = "x [secret]"' in result.stdout) == ("early [secret]\n", True)


def test_a_value_that_only_a_secret_getter_or_an_invoke_marks(ferrule, language):
    name = f"a.{SUFFIX[language]}"
    program = source(
        language,
        python='pulumi.runtime.invoke_output("lab:index:find", {"key": pulumi.Output.secret("hunter3")})\n'
        'print("hunter3"); pulumi.Config().require_secret("pw").apply(print)',
        node='pulumi.runtime.invokeOutput("lab:index:find", {key: pulumi.secret("hunter3")});\n'
        'console.log("hunter3"); new pulumi.Config().requireSecret("pw").apply(console.log)',
    )
    result = ferrule(f"plan {name} --config pw=hunter2", {name: program}, package=language)
    assert (result.code, result.stderr) == (0, "[secret]\n[secret]\n")


def test_a_secret_getters_value_in_a_failure_at_the_start(ferrule, language):
    name = f"a.{SUFFIX[language]}"
    program = source(
        language,
        python='pulumi.Config().require_secret("pw").apply(int)',
        node='new pulumi.Config().requireSecret("pw").apply(BigInt)',
    )
    result = ferrule(f"plan {name} --config pw=hunter2", {name: program}, package=language)
    assert (result.code, "[secret]" in result.stdout, WORD in result.stdout + result.stderr) == (
        1,
        True,
        False,
    )


def test_a_prompt_at_a_terminal_is_masked_too(ferrule):
    program = python('input(pulumi.Config().require("pw") + "? ")')
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs, "rb") as terminal:
        keyboard.write(b"\n")
        result = ferrule("plan . --config pw=hunter2", PROJECT | {"__main__.py": program}, stdin=terminal)
    assert (result.code, result.stderr) == (0, "[secret]? ")


def test_secrets_of_the_state_and_the_mocks_and_a_name_made_from_one(ferrule):
    old = {"urn": f"urn:pulumi:dev::project::{THING}::old", "custom": True, "id": "1"}
    old["outputs"] = {"key": secret(plaintext='{"token": "hunter-state"}')}
    files = {
        "state.json": json.dumps({"version": 3, "deployment": {"resources": [old]}}),
        "mocks.json": json.dumps({"outputs": {"a": {"key": secret(value="hunter-mock")}}}),
        "a.py": python(
            'print("hunter-state")\nthing("a", {"key": None}).key.apply(lambda it: thing(it, {}))'
        ),
    }
    result = ferrule("plan a.py --state state.json --mocks mocks.json --deny create --json", files)
    assert (result.code, "create [secret]" in result.steps) == (3, True)
    assert WORD not in result.stdout + result.stderr


def test_a_damaged_file_is_not_quoted(ferrule):
    files = {"a.py": "", "state.json": '{"version": 3, "deployment": {"resources": ["hunter2"]}}'}
    result = ferrule("plan a.py --state state.json", files)
    assert (result.code, "at line 1" in result.stderr, WORD in result.stderr) == (2, True, False)


def test_the_test_stack(tmp_path, capfd):
    folder = write_program(tmp_path, PROJECT | {"__main__.py": python(LEAKS)})
    with pytest.raises(RuntimeError, match=r"base 10: '\[secret\]'") as raised:
        OfflineStack.from_project(folder, config={"pw": PASSWORD}).plan()
    assert "hun" not in str(raised.value) + "".join(capfd.readouterr())

    def program():
        import ferrule

        ferrule.CustomResource(THING, "a", {"key": ferrule.Output.secret("hunter2")})
        ferrule.log.warn("it is hunter2")

    assert OfflineStack().plan(program).warnings == ["it is [secret]"]


@pytest.mark.e2e
def test_a_preview_gives_the_engines_cause_and_records_no_secret(tmp_path):
    program = """import os
pw = pulumi.Config().require_secret("pw")
pulumi.runtime.invoke_output("lab:index:find", {"login": pw, "name": "north"})
key = thing("db", {"key": pulumi.Output.secret("hunter-key")}).key
if os.environ["AFTER"]:
    pulumi.Output.all(key, pw).apply(lambda both: int(" and ".join(both)))"""
    with Stack(Engine.current(), tmp_path) as stack:
        stack.provider.Invoke = lambda request: {"return": dict(request.args)}
        stack.write({"__main__.py": python(program)})
        stack.configure("pw", f'{WORD}\'s "pass"', secret=True)
        stack.up(env={"AFTER": ""})
        comment = preview(stack, "--markdown")
        recorded = preview(stack, "--record", tmp_path / "mocks.json", after="")
    assert (comment.code, WORD in comment.stdout + comment.stderr) == (1, False), comment
    assert "base 10: '[secret] and [secret]'" in comment.stdout.split("```")[1]
    mocks = json.loads((tmp_path / "mocks.json").read_text())
    case = {"result": {"name": "north"}, "incomplete": True}
    assert (recorded.code, mocks["invokes"]) == (0, {"lab:index:find": [case]})
