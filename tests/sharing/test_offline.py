"""Paths that need the prior state, in `ferrule plan`, the test stack, mocks and `doctor`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import write_program
from support.launch import environment

FERRULE = Path(sys.executable).with_name("ferrule")
PROGRAMS = {
    "py": """import json, pulumi
containers = json.dumps(CONTAINERS)
options = pulumi.ResourceOptions(ignore_changes=[PATH], replace_on_changes=["containers[name=app].port"])
pulumi.CustomResource("lab:index:Thing", "web", {"containers": containers}, options)""",
    "js": """const pulumi = require("@pulumi/pulumi");
const options = { ignoreChanges: [PATH], replaceOnChanges: ["containers[name=app].port"] };
new pulumi.CustomResource("lab:index:Thing", "web", { containers: JSON.stringify(CONTAINERS) }, options);""",
}
IMAGE = "containers[name=app].image"
APP = {"name": "app", "image": "app:1", "port": 80}


def program(suffix, containers, path=IMAGE):
    return PROGRAMS[suffix].replace("CONTAINERS", json.dumps(containers)).replace("PATH", json.dumps(path))


@pytest.fixture
def run(tmp_path):
    def run(files, *argv, status=0):
        folder = write_program(tmp_path, files)
        env = environment("ferrule") | {"PULUMI_PYTHON_CMD": sys.executable}
        done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("suffix", PROGRAMS)
def test_a_plan_resolves_paths_against_its_own_state(run, suffix):
    def plan(containers, *flags, path=IMAGE, status=0):
        files = {
            f"old.{suffix}": program(suffix, [APP], path),
            f"new.{suffix}": program(suffix, containers, path),
        }
        files["rules.json"] = '{"lab:index:Thing": {}}'
        argv = [FERRULE, "plan", f"new.{suffix}", "--before", f"old.{suffix}", "--rules=rules.json"]
        return run(files, *argv, "--config=ferrule:readState=true", *flags, status=status)

    (step,) = json.loads(plan([APP | {"image": "app:2"}], "--json"))["steps"]
    assert (step["op"], step["reasons"]) == ("same", [f"ignored: `{IMAGE}`"])
    text = plan([APP | {"image": "app:2", "port": 81}], "--show-values")
    assert "1 to replace" in text and "containers[0].port: 80 -> 81" in text and "app:2" not in text
    assert "[shifted-index]" in plan([{"name": "proxy"}, APP], path="containers[0].image", status=1)


def test_the_test_stack_needs_the_setting_and_mocks_do_not(run):
    check = """
import ferrule, pulumi, pytest
from ferrule.testing import Stack

def web(image, size=1):
    inputs = {"containers": [{"name": "app", "image": image, "size": size}]}
    options = pulumi.ResourceOptions(ignore_changes=["containers[name=app].image"])
    return pulumi.CustomResource("lab:index:Thing", "web", inputs, options)

stack = Stack(config={"ferrule:readState": "true"}, rules={"lab:index:Thing": {}})
stack.up(lambda: web("app:1"))
stack.plan(lambda: web("app:2")).assert_same("web")
stack.up(lambda: web("app:2", 2)).assert_updated("web")
stack.plan(lambda: web("app:3", 2)).assert_same("web")
with pytest.raises(Exception, match="path-needs-state"):
    Stack().up(lambda: web("app:1"))

class Mocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        print(args.inputs["containers"][0]["image"])
        return "id", args.inputs

    def call(self, args):
        return {}

pulumi.runtime.set_mocks(Mocks())
pulumi.runtime.test(lambda: web("mocked").urn)()
"""
    assert run({"check.py": check}, sys.executable, "check.py") == "mocked\n"


def test_doctor_advises_on_live_values_without_a_finding(run):
    files = {"Pulumi.yaml": "name: p\nruntime: python\n", "__main__.py": program("py", [APP])}
    argv = [FERRULE, "doctor", "--config=ferrule:readState=true"]
    report = json.loads(run(files, *argv, "--json"))
    assert report["findings"] == []
    assert any(IMAGE in risk["problem"] for risk in report["risks"])
    assert "`pulumi up --refresh`" in run({}, *argv)
