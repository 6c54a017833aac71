"""The three lifecycle options under `pulumi up`. One stack goes through four updates for all the tests."""

from types import SimpleNamespace

import pytest
from support import Stack

CREATE_FIRST = ["create-replacement", "replace", "delete-replaced"]
DELETE_FIRST = ["delete-replaced", "replace", "create-replacement"]


@pytest.fixture(scope="module")
def updates(engine, program, sdk, tmp_path_factory):
    with Stack(engine, tmp_path_factory.mktemp("lifecycle"), sdk=sdk) as stack:
        stack.use(program("lifecycle"))
        stack.provider.rules = {"*": {"forceNew": ["bucket"]}}
        env = {"SUFFIX": "one", "REPLICAS": "1", "IMAGE": "nginx:1.25"}
        edited = env | {"SUFFIX": "two", "REPLICAS": "3"}
        return SimpleNamespace(
            first=stack.up(env=env),
            unchanged=stack.up(env=env),
            edited=stack.up(env=edited),
            new_image=stack.up(env=edited | {"IMAGE": "nginx:1.27"}),
            live=stack.provider.live,
            outputs=stack.outputs(),
        )


def test_an_ignored_property_is_used_at_creation_and_never_again(updates):
    assert updates.edited.ops["ignoring"] == ["same"]
    assert updates.live["ignoring-1"] == {"bucket": "ignored-one", "tags": {"team": "one"}}


def test_a_watched_path_with_a_leading_dot_replaces(updates):
    assert updates.edited.ops["nginx"] == CREATE_FIRST
    assert "nginx-1" not in updates.live
    assert updates.live["nginx-2"]["spec"]["replicas"] == 3


def test_a_change_beside_the_watched_path_updates(updates):
    assert updates.new_image.ops["nginx"] == ["update"]


def test_a_star_replaces_on_any_change(updates):
    assert updates.edited.ops["star"] == updates.new_image.ops["star"] == CREATE_FIRST


def test_an_unchanged_program_changes_nothing(updates):
    assert updates.unchanged.ops == {name: ["same"] for name in updates.first.ops}
    assert updates.unchanged.calls == []


def test_delete_before_replace_takes_along_only_the_dependent_that_must_go(updates):
    calls = [(c["call"], c["id"]) for c in updates.edited.calls if c["name"] in ("logs", "policy")]
    assert calls == [
        ("Delete", "policy-1"),
        ("Delete", "logs-1"),
        ("Create", "logs-2"),
        ("Create", "policy-2"),
    ]
    assert updates.edited.ops["logs"] == DELETE_FIRST


def test_a_dependent_with_the_id_in_a_tag_is_updated(updates):
    assert updates.edited.ops["tagged"] == ["update"]
    assert updates.live["tagged-1"]["tags"] == {"Logs": "logs-2"}


def test_stack_outputs_follow_the_replacement(updates):
    assert updates.outputs == {"logs": "logs-2"}


def test_a_correct_program_gets_no_warning(updates):
    assert updates.first.warnings == updates.edited.warnings == []
