"""What only the real engine can show about Node's runs."""

import json
import os
import re
from pathlib import Path

import pytest
from support import Stack
from support.launch import Command, finish

SCRIPTS = Path(__file__).parent / "scripts"


@pytest.fixture
def stack(current_engine, tmp_path):
    with Stack(current_engine, tmp_path) as stack:
        yield stack


def test_a_list_that_is_filled_late_is_deployed_filled(stack):
    source = """const { ComponentResource, CustomResource } = require("@pulumi/pulumi");
        const make = (name, props) => new CustomResource("lab:index:Thing", name, props), ids = [];
        make("a", { ids });
        for (let index = 0; index < 101; index++) new ComponentResource("a:b:C", `${index}`);
        ids.push(make("b").id);"""
    stack.write({"index.js": source})
    stack.up(env={"PULUMI_SKIP_CHECKPOINTS": "true"})
    resources = stack.resources()
    assert resources["a"]["inputs"] == {"ids": [resources["b"]["id"]]}
    assert resources["a"]["dependencies"] == [resources["b"]["urn"]]


def test_a_state_migration_moves_a_child_and_may_do_nothing_else(stack):
    stack.use(SCRIPTS / "migration.js")
    stack.up(env={"CHILD": "old"})
    refused = stack.up(env={"CHILD": "new", "MISBEHAVE": "1"}, check=False)
    assert (refused.code != 0, refused.calls) == (True, [])
    assert "may only rewrite the state" in refused.output
    assert stack.up(env={"CHILD": "new"}).calls == []
    assert set(stack.resources()) == {"group", "new"}


def test_nothing_is_added_to_an_error_that_the_engine_has_shown(stack):
    make = 'new (require("@pulumi/pulumi").CustomResource)("lab:index:Thing", "twin");'
    stack.write({"index.js": make * 2})
    outcome = stack.up(check=False)
    (error,) = [text for text in outcome.messages("error") if "update failed" not in text]
    assert (outcome.code != 0, "Duplicate resource URN" in error) == (True, True)
    assert "engine" not in outcome.output


def drive(stack, script):
    """Runs an Automation API driver, and gives its exit status and both streams."""
    env = stack.command().env
    env["PATH"] = os.pathsep.join([str(stack.engine.cli.parent), env["PATH"]])
    process = Command(["node", "--require", "ferrule/register", script], env, SCRIPTS).start()
    stdout, stderr = finish(process, timeout=600)
    return process.returncode, stdout, stderr


def test_a_resource_after_the_end_of_an_inline_run_fails_the_driver(stack):
    code, stdout, stderr = drive(stack, "inline-late.js")
    assert (code, stdout) == (1, "caught\n")
    assert re.search(r'failed after its run had ended.*"late"', stderr)


def test_inline_programs_run_side_by_side_and_fail_one_by_one(stack):
    code, stdout, stderr = drive(stack, "inline.js")
    assert (code, stderr) == (0, "")
    report = json.loads(stdout)

    assert (report["same"], report["listenersLeft"], report["preview"]) == (True, False, {"same": 6})
    for name, size in [("red", "1"), ("blue", "2")]:
        made = report["stacks"][name]
        assert made["names"] == ["checked", "holder", "kept", f"late-{name}", "timed"]
        assert made["warned"]
        assert len(made["outputs"].pop("ids")["value"]) == 1
        assert made["outputs"] == {
            "size": {"value": size, "secret": False},
            "token": {"value": size, "secret": True},
        }
    assert "Duplicate resource URN" in report["failures"]["twins"]
    assert "engine" not in report["failures"]["twins"]
    causes = {
        "thrown": "thrown at the top",
        "apply": "thrown in apply",
        "floating": "never awaited",
        "logged": "logged on purpose",
        "stuck": "gave up after 1 s",
        "unfinished": "ferrule:checks.unfinished-work",
        "stray": "no run can be found",
    }
    for case, cause in causes.items():
        assert report["failures"][case].startswith("CommandError"), report["failures"][case]
        assert cause in report["failures"][case]
