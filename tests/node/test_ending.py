"""A run that is incomplete never exits with 0, whatever the program does to the process."""

import pytest
from support import Monitor

PENDING = 'new Thing("waits", { input: new Promise((resolve) => setTimeout(resolve, 60000)) });\n'
THROWS = 'new Thing("a").urn.apply(() => { throw new Error("boom"); });\n'
NEVER = "new Promise(() => {})"

FAILURES = {
    "exit": (PENDING + "process.exit(0);", 'resource "waits" (lab:index:Thing) at '),
    "exit with 256": (PENDING + "process.exit(256);", "waits"),
    "exit before a timer": (
        'setTimeout(() => new Thing("late"), 60000); setTimeout(() => process.exit(0), 1500);',
        "ferrule: the program",
    ),
    "exit code reset": (THROWS + 'process.on("exit", () => { process.exitCode = 0; });', "index.js:3"),
    "exit in an exit listener": (THROWS + 'process.on("exit", () => process.exit(0));', "boom"),
    "handler that swallows": (
        'process.removeAllListeners(); process.on("uncaughtException", () => {});\n'
        'setTimeout(() => { throw new Error("boom"); });',
        "index.js:4",
    ),
    "handler that exits": (THROWS + 'process.on("unhandledRejection", () => process.exit(0));', "boom"),
    "failed apply caught as a promise": (
        'pulumi.output(1).apply(() => { throw new Error("boom"); }).promise().catch(() => {});',
        "boom",
    ),
    "thrown value that is no error": ("throw undefined;", "undefined"),
    "input that never settles": (f'new Thing("waits", {{ input: {NEVER} }});', "index.js:3"),
    "apply that never runs": (f'pulumi.output({NEVER}).apply(() => new Thing("lost"));', "index.js:3"),
    "invoke that is never sent": (f'pulumi.runtime.invoke("a:b:c", {{ x: {NEVER} }});', "invoke of a:b:c"),
    "export that never settles": (f"module.exports = () => {NEVER};", "exports never settled"),
    "cycle": (
        'const [later, resolve] = pulumi.deferredOutput(); resolve(new Thing("loop", { later }).id);',
        '"loop"',
    ),
    "initialize that throws": (
        'new (class extends pulumi.ComponentResource { async initialize() { throw new Error("boom"); } })'
        '("a:b:C", "c");',
        "boom",
    ),
    "interrupt that is handled": (
        'process.on("SIGINT", () => {}); process.kill(process.pid, "SIGINT"); setTimeout(() => {}, 200);',
        "interrupted",
    ),
    "worker": (
        'const { isMainThread, Worker } = require("node:worker_threads");\n'
        'if (isMainThread) new Worker(__filename); else new Thing("in-worker");',
        "worker thread",
    ),
    "value that contains itself": (
        'const loop = {}; loop.next = [loop]; new Thing("a", { loop });',
        "`loop.next[0]`: the value contains itself",
    ),
    "value that explodes": (
        'let v = 0; for (let i = 0; i < 60; i++) v = [v, v]; new Thing("a", { v });',
        "exceeds",
    ),
    "wrong option type": ('new Thing("a", {}, { protect: "yes" });', "protect expected a boolean"),
    "missing config": ('new pulumi.Config().require("k");', "pulumi config set project:k"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_an_incomplete_run_fails_with_its_cause(run_script, name):
    source, cause = FAILURES[name]
    run = run_script(source)
    assert run.code == 32, run.output
    assert cause in run.output
    assert not run.monitor.requests("SignalAndWaitForShutdown")


def test_independent_resources_drain_after_a_failure_which_is_reported_once(run_script):
    run = run_script(
        'const bad = new Thing("bad", { x: pulumi.output(1).apply(() => { throw new Error("boom"); }) });\n'
        'new Thing("dependent", { x: new Thing("child", {}, { parent: bad }).id });\n'
        'new Thing("independent", { x: new Promise((resolve) => setTimeout(resolve, 300)) });'
    )
    assert run.code == 32
    assert set(run.monitor.registered()) == {"independent"}
    assert sum("boom" in message for message in run.monitor.messages("error")) == 1


def test_the_programs_own_exit_code_is_kept(run_script):
    assert run_script("process.exitCode = 7;").code == 7
    assert run_script("process.exit(5);").code == 5


def test_a_failure_that_nothing_waits_for_fails_the_run(run_script):
    run = run_script('new Thing("unread");', monitor=Monitor(failing=["unread"]))
    assert run.code == 32
    assert '"unread"' in run.output


def test_secrets_stay_out_of_what_is_printed(run_script):
    run = run_script(
        'const hidden = pulumi.secret({ "hidden-key": "hidden-value" });\n'
        "console.log(hidden, { ...hidden });\n"
        "console.dir(hidden, { depth: null, showHidden: true, customInspect: false });\n"
        'pulumi.jsonParse(pulumi.secret("hidden-text"));\n'
        'new Thing("a", { when: pulumi.secret({ "hidden-key": new Date() }) });\n'
        'new pulumi.Config().requireNumber("token");',
        config={"project:token": "hidden-config"},
        secret_keys=("project:token",),
    )
    assert len(run.monitor.messages("error")) == 2
    assert "is a Date" in run.output
    assert "hidden-" not in run.output
