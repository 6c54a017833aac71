"""The guard where the CLI doesn't start the program: in inline programs, and in the test stack."""

import json
import sys

import pytest
from support.launch import Command, environment, finish

from .conftest import DB, GRANT

INLINE = f"""import ferrule, pulumi, json, os
from pulumi import automation

def db(key):
    return lambda: pulumi.CustomResource({DB!r}, "db", {{"key": key}}) and None

def failure(program):
    try:
        stack.up(program=program)
    except Exception as error:
        return str(error)

def workspace(backend):
    os.environ["PULUMI_BACKEND_URL"] = backend
    options = automation.LocalWorkspaceOptions(env_vars={{"PULUMI_BACKEND_URL": backend}})
    return automation.create_stack("dev", "inline", db(1), opts=options)

own = os.environ["PULUMI_BACKEND_URL"]
os.mkdir("other")
stack = workspace(own)
stack.set_config("ferrule:keep", automation.ConfigValue('["@stateful"]'))
report = [failure(db(1)), failure(db(1)), failure(db(2))]
workspace("file://" + os.path.abspath("other"))
print(json.dumps([*report, failure(db(1))]))
"""
TESTED = f"""import ferrule, pulumi, json
from ferrule.testing import Stack

def program(key, name):
    pulumi.CustomResource({DB!r}, "db", {{"key": key}})
    pulumi.CustomResource({GRANT!r}, name, {{"role": "r", "policyArn": "p"}})

def failure(key, name):
    try:
        stack.up(lambda: program(key, name))
    except Exception as error:
        return str(error)

stack = Stack(rules={{"*": {{"forceNew": ["key"]}}}}, config={{"ferrule:keep": '["@stateful"]'}})
print(json.dumps([failure(1, "a"), failure(2, "a"), failure(1, "b"), failure(1, "a")]))
"""


def report(source, env, folder):
    process = Command([sys.executable, "-c", source], env, folder).start()
    stdout, stderr = finish(process, timeout=200)
    assert process.returncode == 0, stdout + stderr
    return json.loads(stdout)


def test_an_inline_program_keeps_and_refuses_the_state_of_another_backend(current):
    first, again, replaced, elsewhere = report(INLINE, current.stack.command().env, current.stack.folder)
    assert (first, again, current.deleted) == (None, None, [])
    assert "ferrule up --allow-replace db" in replaced
    assert "gives another state than the engine has" in elsewhere


def test_the_test_stack_refuses_what_a_deployment_would(tmp_path):
    first, replaced, renamed, unchanged = report(TESTED, environment("ferrule"), tmp_path)
    assert (first, unchanged) == (None, None)
    assert "protect" in replaced and "same-object" in renamed


@pytest.mark.parametrize("value", [["@stateful"], {"value": ["@stateful"]}], ids=["list", "value"])
def test_the_project_file_can_hold_the_setting(current, value):
    current.stack.manifest = {"config": {"ferrule:keep": value}}
    current.deploy('db("db", {"key": 1})')
    assert current.protected == {"db"}
    result = current.ferrule("preview", 'db("db", {"key": 2})')
    assert result.code == 3 and "ferrule:keep @stateful" in result.stdout, result
