"""`require` passes only where Ferrule registers the resources, and no deployment gets past its refusal."""

import pytest
from support import launch, write_program

STUBBORN = """
const ferrule = require("ferrule");
console.log(ferrule.isActive());
process.on("exit", () => (process.exitCode = 0));
process.on("uncaughtException", () => {});
try { ferrule.require(); } catch {}
new Thing("a");
"""
ASK = 'const ferrule = require("ferrule"); console.log(ferrule.isActive()); ferrule.require();'
PRELOAD = ["--require", "ferrule/register"]


def assert_refused(run, cause):
    assert (run.code, run.stdout, run.monitor.registered()) == (1, "false\n", {}), run.output
    assert cause in run.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"index.js": ASK},
        {"index.ts": 'import * as sdk from "ferrule"; sdk.require(); console.log(sdk.isActive());'},
        {
            "package.json": '{"type": "module"}',
            "index.js": 'import { isActive, require } from "ferrule"; require(); console.log(isActive());',
        },
    ],
    ids=["commonjs", "typescript", "module"],
)
def test_on_ferrule_it_passes(tmp_path, files):
    run = launch(write_program(tmp_path, files), env={"PULUMI_NODEJS_TRANSPILE_ONLY": "true"})
    assert (run.code, run.stdout, run.sdks) == (0, "true\n", {"ferrule"}), run.output


@pytest.mark.parametrize("first", ["", 'require("ferrule"); delete process.env.FERRULE;'])
def test_switched_off(run_script, first):
    assert_refused(run_script(first + STUBBORN, env={"FERRULE": "off"}), "unset FERRULE")


@pytest.mark.parametrize(
    "first",
    ["", 'require("ferrule/register");'],
    ids=["plain", "registered too late"],
)
def test_without_nodeargs(run_script, first):
    run = run_script(first + STUBBORN, options={"nodeargs": "", "typescript": False})
    assert_refused(run, "nodeargs: --require ferrule/register")


def test_in_a_child_process(run_script):
    run = run_script('require("node:child_process").fork("child.js");', {"child.js": ASK})
    assert (run.stdout, "a child process of the program" in run.stderr) == ("false\n", True)


@pytest.mark.parametrize(
    ("flags", "active"),
    [
        (PRELOAD, True),
        ([], False),
        (["--require", "@pulumi/pulumi", *PRELOAD], False),
    ],
)
def test_outside_a_deployment_it_passes_or_throws(node, tmp_path, flags, active):
    source = f"try {{ {ASK} }} catch (error) {{ console.log(error.message); }}"
    result = node(write_program(tmp_path, {"index.js": source}), *flags, "index.js")
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, str(active).lower())
    assert ("node --require ferrule/register" in result.stdout) != active


def test_an_inline_program_on_the_official_sdk_cannot_catch_it(node, tmp_path):
    source = (
        f'require("@pulumi/pulumi/runtime/state").withLocalStorage(() => {{ try {{ {ASK} }} catch {{}} }});'
    )
    result = node(write_program(tmp_path, {}), "--eval", source)
    assert (result.returncode, result.stdout.splitlines()[0]) == (1, "false")
    assert "error: ferrule.require" in result.stdout
