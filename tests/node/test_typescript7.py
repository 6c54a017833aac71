"""TypeScript 7, whose compiler is a native program. The official launcher can't use it."""

import json

import pytest
from support import assert_same_requests, launch
from support.compilers import MODULE, SMALL, tsconfig

pytestmark = pytest.mark.e2e

KINDS = {"commonjs": {}, "module": MODULE}
#: Says when the compiler is started, on whichever thread.
SPY = """const child = require("child_process"), { spawn } = child;
child.spawn = (file, ...rest) => (require("fs").writeSync(2, "compiler started\\n"), spawn(file, ...rest));"""
FILES = {
    "spy.cjs": SPY,
    "tsconfig.json": '{"extends": "./base.json"}',
    "base.json": json.dumps({"compilerOptions": SMALL | {"outDir": "dist", "rootDir": "src"}}),
    "index.ts": """import { size } from "./sizes.js";
        import type { Shape } from "./shape.js";
        import { unit } from "units";
        enum Kind { Box = "box" }
        const unused = 0;
        export const shape: Shape = { size, unit, kind: Kind.Box };
        const later = () => import("./late.js");""",
    "sizes.ts": "export const size = 1;",
    "shape.ts": "export interface Shape { size: number; unit: string; kind: string }",
    "late.ts": "export const late: number = 2;",
    "../node_modules/units/package.json": '{"main": "index.js"}',
    "../node_modules/units/index.js": 'exports.unit = "m";',
    "../node_modules/units/index.d.ts": "export const unit: string;",
}
OUTPUTS = {"shape": {"size": 1, "unit": "m", "kind": "box"}}


@pytest.fixture
def write(toolchains, tmp_path):
    return lambda files, toolchain="7": toolchains.write(tmp_path / "app", toolchain, files)


@pytest.fixture
def run(tmp_path):
    def start(folder, sdk="ferrule", **env):
        spy = {"NODE_OPTIONS": "--require ./spy.cjs"} if (folder / "spy.cjs").exists() else {}
        return launch(folder, sdk, env={"FERRULE_CACHE_DIR": str(tmp_path / "cache"), **spy, **env})

    return start


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_a_program_runs_and_is_not_compiled_again(write, run, kind, checked):
    folder = write(FILES | KINDS[kind])
    for compiles in (True, False):
        result = run(folder, PULUMI_NODEJS_TRANSPILE_ONLY=json.dumps(not checked))
        assert result.code == 0, result.output
        assert result.monitor.stack_outputs() == OUTPUTS
        assert ("compiler started" in result.output) == compiles


BREAKING_EDITS = {
    "entry point": {"index.ts": "export const value: string = 1;"},
    "syntax": {"sizes.ts": "export const size = ;"},
    "imported source": {"sizes.ts": "export const size = 1; const other: string = 1;"},
    "source imported for its types": {"shape.ts": FILES["shape.ts"] + "\ntype Other = Missing;"},
    "source imported later": {"late.ts": 'export const late: number = "";'},
    "extended tsconfig": {"base.json": json.dumps({"compilerOptions": SMALL | {"noUnusedLocals": True}})},
    "an option that 7 has removed": tsconfig(moduleResolution="node10"),
    "dependency": {"../node_modules/units/index.d.ts": "export const unit: number;"},
    "new file that shadows another": {"../node_modules/units.d.ts": "export const unit: number;"},
}


@pytest.mark.parametrize("edit", BREAKING_EDITS)
def test_an_edit_is_checked_before_anything_is_registered(write, run, edit):
    assert run(write(FILES)).code == 0
    result = run(write(BREAKING_EDITS[edit]))
    assert (result.code, result.monitor.requests()) == (32, [])
    assert "error TS" in result.output
    assert "[type-error]" in result.output


@pytest.mark.parametrize("kind", KINDS)
def test_sources_are_found_by_every_name_that_the_compiler_accepts(write, run, kind):
    manifest = {"type": kind, "main": "src/index.ts", "imports": {"#lib/*": "./lib/*.js"}}
    files = tsconfig(allowImportingTsExtensions=True, noEmit=True) | {
        "package.json": json.dumps(manifest),
        "src/index.ts": 'export { a } from "./a.js"; export { b } from "./b.ts"; export { c } from "#lib/c";',
        "src/a.ts": "export const a: number = 1;",
        "src/b.ts": "export const b: number = 2;",
        "lib/c.ts": "export const c: number = 3;",
    }
    result = run(write(files, "7 with ts-node"))
    assert result.code == 0, result.output
    assert result.monitor.stack_outputs() == {"a": 1, "b": 2, "c": 3}


@pytest.mark.parametrize("kind", KINDS)
def test_warnings_errors_and_positions_name_the_typescript_line(write, run, kind):
    source = """import { CustomResource } from "ferrule";
        interface Erased {
            gone: true;
        }
        class Thing extends CustomResource {}
        new Thing("lab:index:Thing", "made", { when: new Date(0) });
        setTimeout(() => { throw new Error("boom"); }, 0);"""
    folder = write(KINDS[kind] | tsconfig(types=["node"]) | {"index.ts": source})
    result = run(folder)
    (warning,) = (log.message for log in result.monitor.logs if log.severity == "warning")
    assert "index.ts:6" in warning
    assert "index.ts:7" in result.output
    position = result.monitor.registered()["made"]["sourcePosition"]
    assert (position["uri"], position["line"]) == ((folder / "index.ts").as_uri(), 6)


PROVIDER = """import * as pulumi from "@pulumi/pulumi";
class Base {
    prefix(): string { return "entry"; }
}
class Provider extends Base {
    async create(inputs: { label?: string }) {
        let label = inputs?.label;
        %s
        return { id: `${super.prefix()}-${label}` };
    }
}
class Entry extends pulumi.dynamic.Resource {}
new Entry(new Provider(), "entry", { label: "a" });
"""


def test_a_dynamic_provider_has_the_text_that_it_has_officially_under_6(write, run):
    files = tsconfig() | {"index.ts": PROVIDER % 'label ??= "none";'}
    official, ours = run(write(files, "6"), "official"), run(write(files))
    assert (official.code, ours.code) == (0, 0), official.output + ours.output
    assert_same_requests(official.monitor, ours.monitor, "node")


def test_syntax_that_the_bundled_parser_lacks_needs_version_6_beside_7(write, run):
    files = MODULE | tsconfig() | {"index.ts": PROVIDER % 'label ??= "none";'}
    refused = run(write(files))
    assert refused.code == 32
    assert "install @typescript/typescript6" in refused.output
    assert "entry" not in refused.monitor.registered()
    accepted = run(write(files, "7 with @typescript/typescript6"))
    assert accepted.code == 0, accepted.output
    assert "label ??= " in json.dumps(accepted.monitor.registered()["entry"])
