"""What a Python program needs from the current engine, and the reverse."""

import pytest
from support import Stack
from support.script import HEADER


@pytest.fixture
def deploy(current_engine, tmp_path):
    with Stack(current_engine, tmp_path / "stack") as stack:

        def up(body):
            stack.write({"__main__.py": HEADER + body})
            return stack, stack.up(check=False)

        yield up


def test_a_transform_that_returns_a_result_keeps_property_dependencies(deploy):
    stack, outcome = deploy("""
first, second = thing("first"), thing("second")
add = lambda args: pulumi.ResourceTransformResult({**args.props, "added": second.id}, args.opts)
thing("user", ResourceOptions(transforms=[add]), kept=first.id)
""")
    assert outcome.code == 0, outcome.output
    user = stack.resources()["user"]
    names = {key: [urn.split("::")[-1] for urn in urns] for key, urns in user["propertyDependencies"].items()}
    assert names == {"kept": ["first"], "added": ["second"]}
    assert user["inputs"] == {"kept": "first-1", "added": "second-1"}


def test_an_error_that_the_engine_has_reported_gets_no_second_message(deploy):
    _, outcome = deploy("thing('user', v=thing('twin').id)\nthing('last', v=thing('twin').id)")
    assert outcome.code != 0
    said = "\n".join(outcome.messages("error") + outcome.messages("info#err") + outcome.messages("info"))
    assert said.count("Duplicate resource URN") == 1, outcome.output
    assert "Traceback" not in outcome.output and "engine" not in said, outcome.output
