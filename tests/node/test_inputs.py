"""When inputs are read, and what is said about those that can't travel intact."""

import threading

import pytest
from support import Monitor, assert_same_requests

MANY = "for (let i = 0; i < 150; i++) new Thing(`filler-${i}`, { tags: { i } });\n"


@pytest.mark.parametrize("resources", [MANY, "for (let i = 0; i < 10; i++) new Thing(`filler-${i}`, { i });"])
def test_the_engine_gets_resources_while_the_program_is_making_more(run_script, tmp_path, resources):
    once = threading.Lock()

    def before(method, request):
        if method == "RegisterResource" and request.name == "filler-0" and once.acquire(blocking=False):
            (tmp_path / "arrived").touch()

    wait = 'while (!require("node:fs").existsSync("arrived")) Atomics.wait(pause, 0, 0, 10);'
    pause = "const pause = new Int32Array(new SharedArrayBuffer(4));\n"
    assert run_script(resources + pause + wait, monitor=Monitor(before=before), timeout=60).code == 0


@pytest.mark.parametrize(
    ("first", "later", "cause"),
    [
        ('const rules = []; new Thing("a", { size: 1, rules });', "rules.push(1);", "the input `rules`"),
        (
            'const ignoreChanges = []; new Thing("a", {}, { ignoreChanges });',
            'ignoreChanges.push("x");',
            "the option `ignoreChanges`",
        ),
        ('new Thing("a");', 'pulumi.runtime["registerResource" + "Transform"](() => {});', "transform"),
    ],
)
def test_a_change_that_comes_too_late_fails_and_names_the_way_out(run_script, first, later, cause):
    run = run_script(f"{first}\n{MANY}{later}")
    assert run.code == 32
    assert 'resource "a"' in run.output
    assert "index.js:3" in run.output
    assert cause in run.output
    assert "ferrule:sendEarly false" in run.output


def test_with_early_sending_off_a_late_change_is_sent(run_script):
    source = f'const rules = []; new Thing("a", {{ rules }});\n{MANY}rules.push(1);'
    run = run_script(source, config={"ferrule:sendEarly": "false"})
    assert run.code == 0
    assert run.monitor.registered()["a"]["object"] == {"rules": [1]}


def test_lossy_values_are_sent_as_the_official_sdk_sends_them_with_a_warning(run_script):
    source = (
        'new Thing("a", { big: 1n, spec: { at: new Date() }, map: [new Map([[1, 2]])], '
        'bytes: Buffer.from("hi"), wrapped: pulumi.output({ set: new Set() }) });'
    )
    official, ours = (run_script(source, sdk=sdk) for sdk in ("official", "ferrule"))
    assert_same_requests(official.monitor, ours.monitor, "node")
    warnings = "\n".join(ours.monitor.messages("warning"))
    for expected in ["`big` is a BigInt", "`spec.at` is a Date", "`map[0]`", "`bytes`", "`wrapped.set`"]:
        assert expected in warnings


def test_a_lone_surrogate_is_dropped_with_a_warning_or_refused(run_script):
    run = run_script(r'new Thing("a", { text: "a\ud800b", after: "intact" });')
    assert run.monitor.registered()["a"]["object"] == {"text": "ab", "after": "intact"}
    assert "`text` holds a lone surrogate" in run.output
    for text in [r"a\udc00b", r"a\ud800"]:
        run = run_script(f'new Thing("a", {{ text: "{text}" }});')
        assert (run.code, run.monitor.registered()) == (32, {})
        assert "`text`" in run.output


def test_an_unknown_option_is_a_warning_and_its_value_is_not_awaited(run_script):
    run = run_script('new Thing("a", {}, { ignoreChange: new Promise(() => {}), aliases: [{ nme: "b" }] });')
    assert run.code == 0
    assert "`aliases.nme`" in run.output
    assert "did you mean `ignoreChanges`" in run.output


def test_paths_are_spelled_repaired_and_handed_to_descendants(run_script):
    run = run_script(
        'const { path } = require("ferrule");\n'
        'const rule = { type: "lab:*", ignoreChanges: [path("labels", "a.b/c"), path("rules", "*", 0)] };\n'
        'const parent = new pulumi.ComponentResource("a:b:C", "group", {}, { descendants: [rule] });\n'
        'new Thing("a", { size: 1 }, { parent, replaceOnChanges: ".size" });'
    )
    sent = run.monitor.registered()["a"]
    assert sent["ignoreChanges"] == ['labels["a.b/c"]', "rules[*][0]"]
    assert sent["replaceOnChanges"] == ["size"]
