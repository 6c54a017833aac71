"""A run fails as stuck only on proof. Otherwise it says what it waits for, up to its limit."""

import re
import time

import pytest
from support import Monitor

ALIVE = "const alive = setInterval(() => {}, 1000);\n"


def test_without_proof_a_run_says_what_it_waits_for_and_goes_on(run_script, tmp_path):
    def release(_):
        while not monitor.messages("warning"):
            time.sleep(0.05)
        (tmp_path / "go").touch()

    monitor = Monitor()
    source = (
        'const v = new Promise((resolve) => { const timer = setInterval(() => require("fs").existsSync("go") '
        '&& (clearInterval(timer), resolve("x")), 20); });\nnew Thing("a", { v });'
    )
    run = run_script(source, monitor=monitor, during=release, config={"ferrule:waitLimit": "0"})
    assert (run.code, monitor.registered()["a"]["object"]) == (0, {"v": "x"})
    (notice,) = monitor.messages("warning")
    assert re.search(r'still waiting.*resource "a".*index\.js:4 waits for the input `v`', notice)


@pytest.mark.parametrize(
    ("source", "awaited"),
    [
        (
            'new Thing("a", {}, { dependsOn: new Promise(() => {}) });',
            "index.js:4 waits for the option `dependsOn`",
        ),
        ("pulumi.output(1).apply(() => new Promise(() => {}));", "the apply at "),
        ("", "something open"),
    ],
)
def test_at_the_limit_it_gives_up(run_script, source, awaited):
    run = run_script(ALIVE + source, config={"ferrule:waitLimit": "1.5"})
    assert run.code == 32
    assert "gave up after 1.5 s" in run.output
    assert awaited in run.output
    assert not run.monitor.requests("SignalAndWaitForShutdown")


@pytest.mark.parametrize("alive", ["", ALIVE], ids=["drained", "alive"])
def test_a_cycle_names_its_own_members(run_script, alive):
    run = run_script(
        f'{alive}const group = new pulumi.ComponentResource("a:b:C", "group");\n'
        'const child = new Thing("child", {}, { parent: group, dependsOn: [group] });\n'
        'new Thing("sibling", { v: pulumi.all([child.id, 1]).apply(String) }, { parent: group });\n'
        'new Thing("bystander", { v: child.id });'
    )
    (error,) = run.monitor.messages("error")
    assert run.code == 32
    assert error.startswith('resource "child"')
    for part in ["circular", "dependsOn", 'its own parent, resource "group"', 'the input `v` of "sibling"']:
        assert part in error
    assert "bystander" not in error


def test_a_cycle_through_a_deferred_output_is_proof(run_script):
    run = run_script(
        f"{ALIVE}const [later, resolve] = pulumi.deferredOutput();\n"
        'resolve(new Thing("b", { v: new Thing("a", { v: later }).id }).id);'
    )
    (error,) = run.monitor.messages("error")
    assert re.search(r'circular.*`v` of "a" waits for resource "b".*`v` of "b" waits for resource "a"', error)


def test_a_deferred_output_whose_resolver_is_gone_is_proof(run_script):
    run = run_script(
        'setInterval(gc, 100); new Thing("a", { v: pulumi.deferredOutput()[0] });',
        options={"nodeargs": "--expose-gc --require ferrule/register"},
    )
    assert run.code == 32
    assert "index.js:3: the input `v` never settled" in run.output
