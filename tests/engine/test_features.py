"""Transforms, hooks and the newer options on the engines that have them, and errors on one that doesn't."""

import re

import pytest
from support import Engine, Stack, secret


@pytest.fixture
def current(current_engine, program, sdk, tmp_path):
    with Stack(current_engine, tmp_path, sdk=sdk) as stack:
        stack.use(program("callbacks"))
        yield stack


def up(stack, case, version="1", **options):
    return stack.up(env={"CASE": case, "VERSION": version}, **options)


def test_transforms_change_properties_options_and_invokes(stack, program):
    stack.use(program("callbacks"))
    up(stack, "transforms")
    assert stack.provider.live == {
        "child-1": {"owner": "platform", "password": secret("hunter2"), "size": "1"},
        "outsider-1": {"owner": "platform", "size": "1"},
    }
    ops = up(stack, "transforms", "2").ops
    assert (ops["child"], ops["outsider"]) == (["same"], ["update"])
    assert stack.outputs() == {"looked": {"name": "x", "region": "eu-west-1"}}


def test_hooks_run_around_each_step_even_after_the_program_has_ended(current):
    up(current, "hooks")
    up(current, "hooks", "2")
    notes = [line.split() for line in (current.project / "hooks.log").read_text().splitlines()]

    def around(*steps):
        return [(f"{when}_{step}", key) for step, key in steps for when in ("before", "after")]

    seen = {name: [(event, key) for event, other, key in notes if other == name] for _, name, _ in notes}
    assert seen == {
        "updated": around(("create", "1"), ("update", "2")),
        "replaced": around(("create", "1"), ("create", "2"), ("delete", "1")),
    }


def test_a_hook_that_throws_stops_the_step(current):
    outcome = up(current, "veto", check=False)
    assert outcome.code != 0
    assert "vetoed by the hook" in outcome.output
    assert outcome.calls == []


def test_an_error_hook_gets_a_retry(current):
    current.provider.half_created.add("flaky")
    assert [call["call"] for call in up(current, "retry").calls] == ["Create", "Update"]


def test_replace_with_follows_the_other_resource(current):
    up(current, "replaceWith")
    assert "replace" in up(current, "replaceWith", "2").ops["follower"]


def test_a_replacement_trigger_replaces_when_it_changes(current):
    up(current, "replacementTrigger")
    ops = up(current, "replacementTrigger", "2").ops
    assert "replace" in ops["triggered"]
    assert ops["steady"] == ["same"]


@pytest.mark.parametrize(
    ("case", "option", "resource"),
    [
        ("replaceWith", "replace_?with", "follower"),
        ("replacementTrigger", "replacement_?trigger", "triggered"),
        ("veto", "hooks", "vetoed"),
    ],
)
@pytest.mark.e2e
def test_an_option_that_the_engine_lacks_is_an_error_naming_it(
    program, sdk, tmp_path, case, option, resource
):
    with Stack(Engine.old(), tmp_path, sdk=sdk) as stack:
        stack.use(program("callbacks"))
        outcome = up(stack, case, check=False)
    assert outcome.code != 0
    assert re.search(option, "\n".join(outcome.messages("error")), re.IGNORECASE)
    assert resource not in outcome.ops
