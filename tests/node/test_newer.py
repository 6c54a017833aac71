"""What only a newer official SDK has stops the program. A key that no version has is told apart from it."""

import json
import re
import shutil

import pytest
from support import launch, references, write_program

#: By file, what to put after which text to make the newest official package a newer one.
ADDITIONS = {
    "resource.d.ts": [
        ("export interface ResourceOptions {", "\n    retries?: number;"),
        ("export interface CustomTimeouts {", "\n    refresh?: string;"),
        ("export interface Alias {", "\n    organization?: string;"),
        ("export interface ResourceHookBinding {", "\n    beforeRead?: unknown[];"),
        ("opts?: CustomResourceOptions, dependency?: boolean", ", extra?: Record<string, (a: 1, b: 2) => 3>"),
    ],
    "invoke.d.ts": [("export interface InvokeOptions {", "\n    cached?: boolean;")],
    "runtime/settings.d.ts": [("export interface RegisterPackageArgs {", "\n    checksum?: string;")],
    "runtime/invoke.d.ts": [("function invokeOutput<T>(", "first: string, ")],
    "runtime/invoke.js": [('"use strict";', "\nexports.stream = stream;\nfunction stream() {}")],
    "metadata.js": [('"use strict";', '\nexports.region = "north";')],
}
USES = {
    "the option `retries`": "make({ retries: 3 })",
    "the option `refresh`": 'make({ customTimeouts: { refresh: "1m" } })',
    "the option `organization`": 'make({ aliases: [{ organization: "old" }] })',
    "the option `beforeRead`": "make({ hooks: { beforeRead: [] } })",
    "the option `cached`": 'pulumi.runtime.invokeOutput("a:b:c", {}, { cached: true })',
    "the option `checksum`": 'pulumi.runtime.registerPackage({ checksum: "x" })',
    "the argument 7 of `CustomResource`": "make({}, false, undefined, {})",
    "the argument 5 of `invokeOutput`": 'pulumi.runtime.invokeOutput("a:b:c", {}, {}, undefined, 1)',
    "`runtime.stream`": "pulumi.runtime.stream()",
    "`region`": "pulumi.region",
}
HARMLESS = 'make({ name: "stray", retries: undefined }, false, undefined, undefined, 8); pulumi.nothing;'
STRAYS_ALLOWED = {"ferrule:checks": '{"unknown-option": "warn"}'}
PRELUDE = """const pulumi = require("@pulumi/pulumi");
const make = (...rest) => new pulumi.CustomResource("a:b:C", "a", {}, ...rest);
const attempt = (use) => { try { use(); console.log("accepted"); } catch (e) { console.log(e.message); } };
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project whose folder `provider` has a newer copy of its own, as a nested dependency would."""
    folder = write_program(tmp_path_factory.mktemp("newer"), {})
    copy = folder / "provider/node_modules/@pulumi/pulumi"
    ignored = shutil.ignore_patterns("vendor", "node_modules", "proto", "*.map")
    shutil.copytree(references.NEWEST.node_modules / "@pulumi/pulumi", copy, ignore=ignored)
    (copy / "package.json").write_text(json.dumps({"version": "3.999.0"}))
    for name, additions in ADDITIONS.items():
        text = (copy / name).read_text()
        for anchor, addition in additions:
            assert anchor in text
            text = text.replace(anchor, anchor + addition)
        (copy / name).write_text(text)
    return folder


def test_each_kind_of_new_thing_is_named_with_both_versions(project):
    uses = "".join(f"attempt(() => {use});\n" for use in USES.values())
    write_program(
        project, {"provider/index.js": PRELUDE + uses + HARMLESS, "main.js": 'require("./provider");'}
    )
    run = launch(project / "main.js", config=STRAYS_ALLOWED)
    for what, line in zip(USES, run.stdout.splitlines(), strict=True):
        assert re.search(rf"does not have {what}\. .* 3\.2\d\d\.\d+.* 3\.999\.0 .*FERRULE=off", line)
    assert (run.code, list(run.monitor.registered()), run.monitor.requests("Invoke")) == (0, ["a"], [])
    assert "`name` is not a resource option" in run.output


def test_a_named_import_fails_when_it_is_used(project):
    source = """import { CustomResource, region } from "@pulumi/pulumi";
        import { stream } from "@pulumi/pulumi/runtime/index.js";
        try { stream(); } catch (error) { console.log(error.message); }
        new CustomResource("a:b:C", "a", { region });"""
    write_program(project, {"provider/module.mjs": source, "main.mjs": 'import "./provider/module.mjs";'})
    run = launch(project / "main.mjs")
    assert "does not have `stream`" in run.stdout
    assert "does not have `region`" in run.output
    assert (run.code, run.monitor.registered()) == (32, {})


def test_without_a_newer_sdk_the_same_keys_are_strays(run_script):
    run = run_script(
        'new Thing("a", {}, { retries: 3 }, false, undefined, {}); exports.x = pulumi.region ?? 1;',
        config=STRAYS_ALLOWED,
    )
    assert (run.code, run.monitor.stack_outputs()) == (0, {"x": 1})
    assert "`retries` is not a resource option" in run.output
