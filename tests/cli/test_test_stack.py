"""The testing API's part of the gate, each language's in one process."""

import json
import subprocess
import sys

from support import write_program
from support.launch import environment

from .programs import THING, python, source

RULES = json.dumps({THING: {"forceNew": ["key"]}})

PYTHON = f"""
import importlib, pathlib, ferrule, pytest
from ferrule.testing import Stack
from declare import thing

stack = Stack.from_project("shop", rules={RULES})
assert stack.up().steps[0]["urn"] == "urn:pulumi:dev::shop::{THING}::db"
stack.plan().assert_no_changes()
stack.plan(config={{"key": "two"}}).assert_replaced("db")
pathlib.Path("shop/Pulumi.dev.yaml").write_text("config: {{key: three}}")
with pytest.raises(AssertionError, match="expected `db` to be kept: the change would replace"):
    stack.plan().assert_kept("db")
pathlib.Path("shop/__main__.py").write_text("raise ValueError('boom')")
with pytest.raises(RuntimeError, match="boom"):
    stack.plan()

stack = Stack()
stack.up(lambda: importlib.import_module("infra"))
stack.plan(lambda: thing("db", {{}})).assert_kept("db")
assert "module cache" in stack.plan(lambda: importlib.import_module("infra")).warnings[0]
with pytest.raises(AssertionError, match="module cache"):
    Stack().plan(lambda: importlib.import_module("infra")).assert_no_changes()
with pytest.raises(ferrule.RunError, match=r"`lab:index:find` has no mock .*main.py:\\d+. Add"):
    Stack().plan(lambda: ferrule.runtime.invoke("lab:index:find", {{}}).value.__dict__)
"""

NODE = f"""
const assert = require("node:assert"), fs = require("node:fs");
const {{ Stack }} = require("ferrule/testing");
const pulumi = require("ferrule");
(async () => {{
  let stack = Stack.fromProject("shop", {{ rules: {RULES} }});
  assert.equal((await stack.up()).steps[0].urn, "urn:pulumi:dev::shop::{THING}::db");
  (await stack.plan()).assertKept("db");
  (await stack.plan(undefined, {{ key: "two" }})).assertReplaced("db");
  fs.writeFileSync("shop/Pulumi.dev.yaml", "config: {{key: three}}");
  const plan = await stack.plan();
  assert.throws(() => plan.assertKept("db"), /expected `db` to be kept: the change would replace/);
  fs.writeFileSync("shop/index.js", "throw new Error('boom')");
  await assert.rejects(stack.plan(), /boom/);

  stack = new Stack();
  await stack.up(() => require("./infra"));
  assert.match((await stack.plan(() => require("./infra"))).warnings[0], /module cache/);
  const calling = async () => (await pulumi.runtime.invoke("lab:index:find", {{}})).ids[0];
  await assert.rejects(new Stack().plan(calling), /`lab:index:find` has no mock .*main.js:\\d+. Add/);
  console.log("done");
}})();
"""


def test_projects_the_gate_and_runs_that_go_wrong(tmp_path, language):
    files = {
        "python": {
            "main.py": PYTHON + 'print("done")',
            "declare.py": python(""),
            "infra.py": python('thing("db", {})'),
            "shop/Pulumi.yaml": "name: shop\nruntime: python\n",
            "shop/__main__.py": python('thing("db", {"key": pulumi.Config().require("key")})'),
        },
        "node": {
            "main.js": NODE,
            "infra.js": source("node", 'thing("db", {})'),
            "shop/Pulumi.yaml": "name: shop\nruntime: nodejs\n",
            "shop/index.js": source("node", 'thing("db", {key: new pulumi.Config().require("key")})'),
        },
    }[language]
    write_program(tmp_path, files | {"shop/Pulumi.dev.yaml": "config: {key: one}"})
    command = {
        "python": [sys.executable, "main.py"],
        "node": ["node", "--require", "ferrule/register", "main.js"],
    }
    result = subprocess.run(
        command[language], cwd=tmp_path, env=environment("ferrule"), capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


COMPUTED = f"""
import ferrule
from ferrule.testing import Stack

def program(size):
    source = ferrule.CustomResource("lab:index:Other", "source", {{"size": size}})
    ferrule.CustomResource("{THING}", "user", {{"m": {{key: source.size.apply(bool) for key in "abc"}}}})

for path, may_replace in [("m.a", True), ("m.c", True), ("other", False)]:
    stack = Stack(rules={{"{THING}": {{"forceNew": [path]}}}})
    stack.up(lambda: program(1))
    assert stack.plan(lambda: program(2)).steps[-1]["mayReplace"] is may_replace, path
"""


def test_each_computed_value_in_an_input_passes_on_its_own_risk():
    command = [sys.executable, "-c", COMPUTED]
    result = subprocess.run(command, env=environment("ferrule"), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
