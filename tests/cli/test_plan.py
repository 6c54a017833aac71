import json
import os
import pty
import shutil

import pytest
from support import Stack
from support.tools import TESTS

from .programs import SUFFIX, THING, python, source

RULES = {"rules.json": json.dumps({THING: {"forceNew": ["key"]}})}
VERSIONS = RULES | {
    "old.py": python('thing("db", {"key": 1}); thing("web", {"size": 1}); thing("gone", {})'),
    "replaced.py": python('thing("db", {"key": 2}); thing("web", {"size": 1}); thing("gone", {})'),
    "deleted.py": python('thing("db", {"key": 1}); thing("web", {"size": 2})'),
}
EXAMPLES = {
    "nginx": ["create-replacement nginx", "replace nginx", "delete-replaced nginx"],
    "buckets": [
        *("delete-replaced logs-policy", "delete-replaced logs", "replace logs", "create-replacement logs"),
        *("replace logs-policy", "create-replacement logs-policy", "update site"),
    ],
}


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize(("package", "suffix"), [("python", "py"), ("node", "ts")])
def test_the_examples(ferrule, tmp_path, example, package, suffix):
    shutil.copytree(TESTS.parent / "examples" / example, tmp_path, dirs_exist_ok=True)
    result = ferrule(
        f"plan after.{suffix} --before before.{suffix} --rules rules.json --json", package=package
    )
    assert (result.code, result.steps, result.json["warnings"]) == (0, EXAMPLES[example], [])
    first_reason = {
        "nginx": "replaced: `spec.replicas` changed and is in replaceOnChanges",
        "buckets": "deleted first: its input `bucket` comes from `logs`",
    }
    assert result.json["steps"][0]["reasons"] == [first_reason[example]]


def test_without_a_state_everything_is_created(ferrule):
    result = ferrule("plan a.py --json", {"a.py": python('thing("db", {}); print("hello")')})
    step = {"op": "create", "urn": f"urn:pulumi:dev::project::{THING}::db", "type": THING, "name": "db"}
    assert result.json["steps"] == [
        step | {"reasons": ["created: it is not in the state"], "mayReplace": False}
    ]
    assert (result.code, result.json["error"], result.stderr) == (0, None, "hello\n")


@pytest.mark.parametrize(
    ("program", "deny", "code"),
    [
        ("replaced", "replace", 3),
        ("replaced", "delete", 0),
        ("deleted", "replace", 0),
        ("deleted", "Replace,delete", 3),
    ],
)
def test_deny(ferrule, program, deny, code):
    result = ferrule(f"plan {program}.py --before old.py --rules rules.json --deny {deny}", VERSIONS)
    assert (result.code, "denied:" in result.stderr) == (code, code == 3)
    assert "Plan: " in result.stdout


def test_without_rules_the_provider_may_still_replace(ferrule):
    line = "plan replaced.py --before old.py --deny replace"
    text, data = ferrule(line, VERSIONS), ferrule(f"{line} --json")
    assert text.code == 3
    assert "the provider may still replace it" in text.stdout
    assert "1 may still be replaced" in text.stdout
    assert data.json["steps"][0]["mayReplace"] is True
    assert "can't vouch for `db`" in data.stderr


def test_a_deployment_that_protect_would_stop_is_a_refusal(ferrule):
    files = RULES | {f"{key}.py": python(f'thing("db", {{"key": {key}}}, protect=True)') for key in (1, 2)}
    result = ferrule("plan 2.py --before 1.py --rules rules.json --deny replace --json", files)
    assert (result.code, result.json["error"]["kind"]) == (3, "protected-replace")


def test_a_program_that_fails_deletes_nothing(ferrule, language):
    suffix = SUFFIX[language]
    files = {
        f"good.{suffix}": source(language, 'thing("db", {})'),
        f"bad.{suffix}": source(language, python='raise ValueError("boom")', node='throw new Error("boom")'),
    }
    result = ferrule(f"plan bad.{suffix} --before good.{suffix} --json", files, package=language)
    assert (result.code, result.steps, result.json["error"]["kind"]) == (1, [], "program")
    assert "boom" in result.json["error"]["message"]
    result = ferrule(f"plan good.{suffix} --before bad.{suffix}", package=language)
    assert (result.code, "the --before program failed" in result.stdout) == (1, True)


def test_a_program_that_vanishes_with_status_0_is_a_failure(ferrule):
    result = ferrule(
        "plan a.py --before old.py --json", VERSIONS | {"a.py": python("import os; os._exit(0)")}
    )
    assert (result.code, result.steps) == (1, [])


def test_an_invoke_is_reported_until_it_is_mocked(ferrule, language):
    program = source(
        language,
        python='thing("a", {"zone": pulumi.runtime.invoke_output("lab:index:zone", {})["name"]})',
        node='thing("a", {zone: pulumi.runtime.invokeOutput("lab:index:zone", {}).name})',
    )
    name = f"a.{SUFFIX[language]}"
    files = {name: program, "mocks.json": '{"invokes": {"lab:index:zone": {"name": "north"}}}'}
    result = ferrule(f"plan {name} --json", files, package=language)
    assert (result.code, result.steps) == (0, ["create a"])
    assert "`lab:index:zone` has no mock" in result.json["warnings"][0]
    assert ferrule(f"plan {name} --mocks mocks.json --json", package=language).json["warnings"] == []


def test_a_transform_takes_part_in_the_plan(ferrule):
    def program(size):
        return python(
            "def ignore(args):\n"
            '    ignoring = pulumi.ResourceOptions(ignore_changes=["size"])\n'
            "    return pulumi.ResourceTransformResult(args.props, args.opts.merge(ignoring))\n"
            f'thing("a", {{"size": {size}}}, transforms=[ignore])'
        )

    (step,) = ferrule("plan 2.py --before 1.py --json", {"1.py": program(1), "2.py": program(2)}).json[
        "steps"
    ]
    assert (step["op"], step["reasons"]) == ("same", ["ignored: `size`"])


def test_a_terminal_gets_colour(ferrule):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen:
        with os.fdopen(theirs, "wb") as terminal:
            ferrule("plan old.py", VERSIONS, stdout=terminal)
        assert b"\x1b[32m" in screen.read(4096)
    assert "\x1b" not in ferrule("plan old.py").stdout


def test_a_state_exported_by_the_real_engine(current_engine, ferrule, tmp_path):
    def program(key):
        return python(
            'provider = pulumi.ProviderResource("lab", "own", {"zone": "north"})\n'
            'group = pulumi.ComponentResource("lab:index:Group", "group")\n'
            f'db = thing("db", {{"key": {key}, "password": pulumi.Output.secret("hunter2")}}, parent=group)\n'
            'thing("app", {"key": db.id, "code": pulumi.StringAsset("x")}, provider=provider)'
        )

    with Stack(current_engine, tmp_path / "real") as stack:
        stack.provider.rules = {"*": {"forceNew": ["key"]}}
        stack.write({"__main__.py": program(1)})
        stack.up()
        files = {
            f"{name}.json": json.dumps(stack.export(show_secrets=name == "shown"))
            for name in ("shown", "sealed")
        }
        stack.write({"__main__.py": program(2)})
        real = [f"{op} {name}" for op, name in stack.up().steps]

    files |= RULES | {"1.py": program(1), "2.py": program(2)}
    for state, doubts in [("shown", 0), ("sealed", 1)]:
        result = ferrule(f"plan 1.py --state {state}.json --rules rules.json --json", files)
        assert {step["op"] for step in result.json["steps"]} == {"same"}
        assert sum(len(step["reasons"]) for step in result.json["steps"]) == doubts
        assert "hunter2" not in result.stdout + result.stderr
    planned = ferrule("plan 2.py --state sealed.json --rules rules.json --json").steps
    assert [step for step in planned if step != "same own"] == real

    result = ferrule("plan 1.py --state sealed.json --stack prod")
    assert (result.code, "sealed.json: the state is that of stack `dev`" in result.stderr) == (2, True)
