"""A run that is incomplete never exits with 0, whatever the program does to the process."""

import re
from pathlib import Path

import pytest
from support import Monitor, launch

PENDING = 'new Thing("waits", { input: new Promise((resolve) => setTimeout(resolve, 60000)) });\n'
THROWS = 'new Thing("a").urn.apply(() => { throw new Error("boom"); });\n'
NEVER = "new Promise(() => {})"

FAILURES = {
    "exit": (PENDING + "process.exit(0);", 'resource "waits" (lab:index:Thing) at '),
    "exit with 256": (PENDING + "process.exit(256);", "waits"),
    "exit before a timer": (
        'setTimeout(() => new Thing("late"), 60000); setTimeout(() => process.exit(0), 1500);',
        "before its work was done",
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
    **{
        f"{name} that cuts the program short": (
            f'const timer = setTimeout(() => new Thing("late"), 60000);\n'
            f'process.on("{name}", () => clearTimeout(timer)); process.kill(process.pid, "{name}");',
            f"interrupted by {name}",
        )
        for name in ("SIGTERM", "SIGHUP", "SIGQUIT")
    },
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
    "mocks under the engine": ('pulumi.runtime.setMocks({}); new Thing("lost");', "setMocks can't take over"),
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


def test_a_signal_counts_even_if_a_preload_handles_it(run_script):
    run = run_script(
        'process.kill(process.pid, "SIGTERM"); setTimeout(() => {}, 200);',
        files={"preload.js": 'process.on("SIGTERM", () => console.log("handled"));'},
        options={"nodeargs": "--require ./preload.js --require ferrule/register"},
    )
    assert (run.code, run.stdout) == (32, "handled\n")
    assert "interrupted by SIGTERM" in run.output


def test_the_programs_own_exit_code_is_kept(run_script):
    assert run_script("process.exitCode = 7;").code == 7
    assert run_script("process.exit(5);").code == 5


def test_a_failure_that_nothing_waits_for_fails_the_run(run_script):
    run = run_script('new Thing("unread");', monitor=Monitor(failing=["unread"]))
    assert run.code == 32
    assert '"unread"' in run.output


def test_secrets_stay_out_of_what_is_printed():
    run = launch(
        Path(__file__).parent / "scripts/print-secrets.js",
        config={"project:token": "hidden-config"},
        secret_keys=("project:token",),
    )
    assert "printed in every way" in run.stdout
    assert len(run.monitor.messages("error")) == 6, run.output
    assert "is a Date" in run.output
    assert "hidden-" not in run.output
    assert "424242" not in run.output


def test_a_secret_in_an_option_is_an_error_and_is_not_sent(run_script):
    run = run_script(
        'const hidden = pulumi.secret("hidden-text"); let count = 0;\n'
        "for (const opts of [{ id: hidden }, { aliases: [{ name: hidden }] }, { aliases: [hidden] }])\n"
        "  new Thing(`a-${count++}`, {}, opts).urn.apply(String);"
    )
    errors = run.monitor.messages("error")
    assert sorted(re.search(r"the option (\w+)", error)[1] for error in errors) == [
        "aliases",
        "aliases",
        "id",
    ]
    assert "hidden-" not in run.output + str(run.monitor.calls)


def test_a_programs_text_is_escaped_in_what_ferrule_says(run_script):
    run = run_script(
        r'const text = "a\x1b[2J<{%fg 1%}>\nerror: x\u202e\u009b";'
        'module.exports = { [text]: undefined }; new Thing(text, {}, { ignoreChanges: ["tags."] });'
        "setTimeout(() => new Thing(text, {}, { parent: 1 }));"
        "setTimeout(() => new pulumi.Config().require(text));"
    )
    assert len(run.monitor.logs) == 4
    assert not re.search("[\x1b\u202e\x9b]|<\\{%|\nerror: x", run.output)
