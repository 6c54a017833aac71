"""Which stack `plan`, `inspect` and `doctor` take when none is named."""

import json

import pytest
from support import Stack

from .programs import python
from .test_doctor import OURS, verdict

PROJECT = {"Pulumi.yaml": "name: shop\nruntime: python\n", "__main__.py": python('thing("a", {})')}


def stack_of(result):
    return result.json["steps"][0]["urn"].split(":")[2]


def test_the_only_stack_and_then_a_choice_that_is_ambiguous(ferrule):
    assert stack_of(ferrule("plan . --json", PROJECT | {"Pulumi.prod.yaml": ""})) == "prod"
    result = ferrule("plan . --json", {"Pulumi.dev.yaml": ""})
    assert result.code == 2
    assert "no stack is selected, and the project has several: `dev`, `prod`" in result.stderr
    assert stack_of(ferrule("plan . --json", env={"PULUMI_STACK": "acme/shop/prod"})) == "prod"
    assert verdict(ferrule("doctor --json", env=OURS)) == (True, ["stack"])


@pytest.mark.e2e
def test_the_stack_that_the_cli_has_selected(ferrule, engine, tmp_path_factory):
    with Stack(engine, tmp_path_factory.mktemp("real")) as stack:
        stack.write({"__main__.py": PROJECT["__main__.py"]})
        stack.cli("stack", "init", "prod")
        line, env = ["plan", stack.project, "--json"], stack.command().env
        assert stack_of(ferrule(line, env=env)) == "prod"
        assert stack_of(ferrule(line, env=env | {"PULUMI_BACKEND_URL": ""})) == "prod"
        (file,) = (stack.folder / "home" / "workspaces").iterdir()
    file.write_text(json.dumps({"stacks": {"file://a": "dev", "file://b": "prod"}}))
    assert stack_of(ferrule(line, env=env | {"PULUMI_BACKEND_URL": "file://a"})) == "dev"
    result = ferrule(line, env=env | {"PULUMI_BACKEND_URL": ""})
    assert (result.code, "a different stack is selected for each backend" in result.stderr) == (2, True)
