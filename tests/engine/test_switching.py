"""A stack made with one SDK shows no change under the other."""

import pytest
from support import Engine, Stack

TOKEN = "tok-7f3a9c"
DIRECTIONS = pytest.mark.parametrize(("first", "second"), [("official", "ferrule"), ("ferrule", "official")])


def state(stack):
    """Everything that state holds of each resource, except where and when it was registered."""
    resources = {}
    for resource in stack.export()["deployment"]["resources"]:
        for volatile in ("sourcePosition", "stackTrace", "modified"):
            resource.pop(volatile, None)
        for urns in (resource.get("dependencies"), *resource.get("propertyDependencies", {}).values()):
            (urns or []).sort()
        resources[resource["urn"]] = resource
    return resources


@DIRECTIONS
def test_switching_changes_nothing_and_secrets_stay_encrypted(engine, program, tmp_path, first, second):
    with Stack(engine, tmp_path, packages=("aws", "command", "kubernetes", "random")) as stack:
        stack.use(program("shop"))
        stack.configure("token", TOKEN, secret=True)
        created = stack.up(sdk=first)
        before = state(stack)
        switched = stack.up("--expect-no-changes", sdk=second)
        after = state(stack)

    assert f"running on {first}" in created.output
    assert f"running on {second}" in switched.output
    assert len(created.calls) == 7
    assert switched.calls == []
    assert after == before
    assert created.warnings == switched.warnings == []

    assert TOKEN in str(after)
    stored = [path.read_text() for path in (tmp_path / "state").rglob("*.json")]
    assert any("ciphertext" in text for text in stored)
    assert not [text for text in (*stored, created.output, switched.output) if TOKEN in text.lower()]


@DIRECTIONS
def test_a_dynamic_resource_survives_the_switch(current_engine, program, tmp_path, first, second):
    with Stack(current_engine, tmp_path) as stack:
        stack.use(program("dynamic"))
        assert stack.up(sdk=first).ops == {"doubled": ["create"]}
        assert stack.up("--expect-no-changes", sdk=second).ops == {"doubled": ["same"]}
        assert stack.outputs() == {"result": 42}


@pytest.mark.e2e
def test_ferrule_off_gives_the_official_sdk_for_one_run(program, tmp_path):
    with Stack(Engine.current(), tmp_path, packages=("aws", "command", "kubernetes", "random")) as stack:
        stack.use(program("shop"))
        stack.configure("token", TOKEN, secret=True)
        assert "running on official" in stack.preview(sdk="ferrule", env={"FERRULE": "off"}).output
        assert "running on ferrule" in stack.preview(sdk="ferrule").output
