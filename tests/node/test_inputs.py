"""When inputs are read, and what is said about those that can't travel intact."""

from pathlib import Path

from support import UNKNOWN, Monitor, assert_same_requests, launch

PROGRAMS = Path(__file__).parent / "programs"


def test_what_is_changed_after_the_constructor_is_sent_once_with_the_change():
    """The parity tests run the same program on the official SDK."""
    run = launch(PROGRAMS / "changes-listed.js")
    assert run.code == 0, run.output
    sent = run.monitor.registered()
    assert len(sent) + 1 == len(run.monitor.requests())
    assert {
        name: request.get("object", {}) for name, request in sent.items() if not name.startswith("-")
    } == {
        "flat": {"size": 2},
        "nested": {"spec": {"size": 2}},
        "filled": {"ids": ["-member-id"]},
        "reordered": {"tags": {"a": "1", "b": "2"}},
        "counted": {"tags": {"serial": 1}},
        "scoped": {"tags": {"env": "prod"}, "gate": "-member-id", "after": {"env": "prod"}},
        "transformed": {},
        "raced": {"first": 1, "second": 1, "third": 2},
        "options": {"size": 1},
    }
    assert [urn.split("::")[-1] for urn in sent["filled"]["dependencies"]] == ["-member"]
    assert run.monitor.resources["urn:pulumi:dev::project::lab:index:Thing::transformed"]["state"] == {
        "policy": True
    }
    assert sent["-holder"]["object"]["list"] == ["seen"]
    assert sent["options"]["ignoreChanges"] == ["size"]
    assert "protect" not in sent["options"]


def test_a_transform_leaves_delete_before_replace_as_it_was(run_script):
    run = run_script(
        "const transforms = [({ props, opts }) => ({ props, opts })];\n"
        "for (const deleteBeforeReplace of [undefined, false, true])\n"
        "  new Thing(String(deleteBeforeReplace), {}, { transforms, deleteBeforeReplace });"
    )
    answers = {name.split("::")[1]: answer.options for _, name, answer in run.monitor.callbacks}
    assert {
        name: options.delete_before_replace if options.HasField("delete_before_replace") else None
        for name, options in answers.items()
    } == {"undefined": None, "false": False, "true": True}


def test_recover_leaves_the_output_of_a_failed_resource_unknown_with_its_dependency(run_script):
    source = 'new Thing("user", { v: pulumi.recover(new Thing("bad", { v: 1 }).v, () => "fallback") });'
    run = run_script(source, monitor=Monitor(failing=["bad"]))
    user = run.monitor.registered()["user"]
    assert (run.code, user["object"]) == (32, {"v": UNKNOWN})
    assert [urn.split("::")[-1] for urn in user["dependencies"]] == ["bad"]


def test_an_output_in_a_string_is_a_warning_and_in_strict_mode_an_error(run_script):
    source = 'new Thing("b", { url: `db-${new Thing("a").id}` });'
    (warning,) = run_script(source).monitor.messages("warning")
    assert "`url`" in warning
    strict = run_script(source, config={"ferrule:strict": "true"})
    assert (strict.code, set(strict.monitor.registered())) == (32, {"a"})


def test_a_components_lifecycle_options_are_judged_once_its_children_have_shown_theirs(run_script):
    run = run_script(
        'const opts = { ignoreChanges: ["size"] }, other = new Thing("other");\n'
        'for (const [name, size] of [["plain", 1], ["output", other.id], ["reference", other]]) {\n'
        '  const parent = new pulumi.ComponentResource("a:b:C", name, {}, opts);\n'
        "  new Thing(`${name}-child`, { size }, { ...opts, parent });\n}\n"
        'const parent = new pulumi.ComponentResource("a:b:C", "idle", {}, opts);\n'
        'new Thing("bare", {}, { parent, aliases: [{ name: "old" }] });'
    )
    (warning,) = run.monitor.messages("warning")
    assert 'resource "idle"' in warning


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
