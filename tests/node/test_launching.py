"""How a program is found, which loader compiles it, and what a debugger sees."""

import base64
import json
from pathlib import Path

import pytest
from support import assert_parity, launch, write_program

PRELOAD = "--require ferrule/register"
TSCONFIG = json.dumps({"compilerOptions": {"strict": True, "types": [], "skipLibCheck": True}})
MODULE = '{"type": "module"}'


def script(name):
    return f'new (require("@pulumi/pulumi").CustomResource)("lab:index:Thing", "{name}");'


def module(name):
    return f"""import * as pulumi from "@pulumi/pulumi";
        new pulumi.CustomResource("lab:index:Thing", await Promise.resolve("{name}"));"""


def exporting(exports):
    return json.dumps({"exports": exports, "main": "src/main.js"})


SCRIPTS = {"index.js": script("index"), "src/main.js": script("main"), "src/export.js": script("export")}
MANIFESTS = {
    "main in YAML": ({"package.yaml": "main: src/main.js"}, "main"),
    "exports in YAML": ({"package.yaml": "exports:\n  .: {require: ./src/export.js}  # here"}, "export"),
    "type in YAML": ({"package.yaml": "type: module", "index.js": module("module")}, "module"),
    "empty YAML": ({"package.yaml": ""}, "index"),
    "JSON before YAML": ({"package.json": "{}", "package.yaml": "main: src/main.js"}, "index"),
    "YAML below JSON": (
        {"../package.json": MODULE, "package.yaml": "main: a.cjs", "a.cjs": script("a")},
        "a",
    ),
    "YAML above": ({"../package.yaml": "main: app/src/main.js"}, "main"),
    "an empty main above": ({"../package.json": '{"main": ""}', "../index.js": script("above")}, "index"),
    "conditions without a subpath": ({"package.json": exporting({"default": "./src/export.js"})}, "main"),
}


@pytest.mark.parametrize("case", MANIFESTS)
@pytest.mark.e2e
def test_the_entry_point_is_the_one_that_the_official_launcher_picks(tmp_path, case):
    files, expected = MANIFESTS[case]
    _, ours = assert_parity(write_program(tmp_path / "app", SCRIPTS | files))
    assert set(ours.monitor.registered()) == {expected}


UNCLEAR = {
    "broken YAML": {"package.yaml": "main: [src/main.js\ntoken: hunter2"},
    "a repeated key": {"package.yaml": "main: src/main.js\nmain: index.js"},
    "nested conditions": {"package.json": exporting({".": {"require": {"default": "./src/export.js"}}})},
    "other conditions": {"package.json": exporting({".": {"node": "./src/export.js"}})},
    "a main that doesn't exist": {"package.json": '{"main": "bin/index.js"}'},
    "an export that doesn't exist": {"package.json": exporting("./src/gone.js")},
    "a list for main": {"package.yaml": "main: [src/main.js]"},
}


@pytest.mark.parametrize("case", UNCLEAR)
def test_an_unclear_manifest_is_named_and_nothing_runs(tmp_path, case):
    run = launch(write_program(tmp_path, SCRIPTS | UNCLEAR[case]))
    (name,) = UNCLEAR[case]
    assert run.code == 32
    assert str(tmp_path / name) in run.output
    assert "hunter2" not in run.output
    assert not run.monitor.requests()


def test_the_main_that_npm_init_writes_stands_for_index_ts(tmp_path):
    files = {"package.json": '{"main": "index.js"}', "index.ts": "export const size: number = 1;"}
    run = launch(write_program(tmp_path, files), env={"PULUMI_NODEJS_TRANSPILE_ONLY": "true"})
    assert (run.code, run.monitor.stack_outputs(), run.monitor.logs) == (0, {"size": 1}, [])


# The resource is on line 7. Only a compiler that checks types minds the last line.
UNCHECKED = """import * as pulumi from "@pulumi/pulumi";
import { path } from "ferrule";
// A comment.
interface Erased {
    gone: true;
}
new pulumi.CustomResource("lab:index:Thing", "a", {}, { ignoreChanges: [path("tags")] });
export const wrong: string = <any>1 as number;
"""
TSX = {
    "module, --import tsx": ("module", f"{PRELOAD} --import tsx"),
    "module, --import=tsx/esm": ("module", f"{PRELOAD} --import=tsx/esm"),
    "module, both imported": ("module", "--import tsx --import ferrule/register"),
    "commonjs, --import tsx": ("commonjs", f"{PRELOAD} --import tsx"),
    "commonjs, --require tsx/cjs": ("commonjs", f"{PRELOAD} --require tsx/cjs"),
    "commonjs, tsx first": ("commonjs", f"-r tsx/cjs {PRELOAD}"),
}


def place(run, name):
    position = run.monitor.registered()[name]["sourcePosition"]
    return position["uri"], position["line"]


@pytest.mark.parametrize("case", TSX)
def test_tsx_compiles_and_ferrule_runs(tmp_path, case):
    kind, nodeargs = TSX[case]
    files = {"package.json": json.dumps({"type": kind}), "tsconfig.json": TSCONFIG, "index.ts": UNCHECKED}
    run = launch(write_program(tmp_path, files), options={"nodeargs": nodeargs})
    assert (run.code, run.sdks) == (0, {"ferrule"}), run.output
    assert place(run, "a") == ((tmp_path / "index.ts").as_uri(), 7)


def test_javascript_runs_on_ferrule_beside_tsx(tmp_path):
    write_program(tmp_path, {"package.json": "{}", "index.js": script("a")})
    run = launch(tmp_path, options={"nodeargs": f"{PRELOAD} --import tsx", "typescript": False})
    assert (run.code, run.sdks, set(run.monitor.registered())) == (0, {"ferrule"}, {"a"}), run.output


NO_CHECK = json.dumps({"compilerOptions": {"noCheck": True, "resolveJsonModule": True, "jsx": "react"}})
TRANSPILE_ONLY = {"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
MODULE_PROJECTS = {
    "transpile only": ({"package.json": MODULE}, TRANSPILE_ONLY),
    "noCheck": ({"package.json": MODULE, "tsconfig.json": NO_CHECK}, {}),
    "YAML, transpile only": ({"package.yaml": "type: module"}, TRANSPILE_ONLY),
}


@pytest.mark.parametrize("case", MODULE_PROJECTS)
def test_an_es_module_project_runs_without_type_checks(tmp_path, case):
    files, env = MODULE_PROJECTS[case]
    files = files | {
        "index.ts": """import old from "./old/size.js";
            export { view } from "./view.jsx";
            export const { wrong } = await import("./late.js");
            export const size = old.size;""",
        "late.ts": UNCHECKED,
        "view.tsx": "export const view: string = await Promise.resolve(typeof import.meta.url);",
        "old/package.json": "{}",
        "old/size.ts": "export const size: number = module.exports ? 2 : 0;",
    }
    write_program(tmp_path, files)
    for _ in ("compiled", "cached"):
        run = launch(tmp_path, env=env | {"FERRULE_CACHE_DIR": str(tmp_path / "cache")})
        assert run.code == 0, run.output
        assert run.monitor.stack_outputs() == {"view": "string", "wrong": 1, "size": 2}
        assert place(run, "a") == ((tmp_path / "late.ts").as_uri(), 7)


def test_type_module_in_yaml_holds_for_the_type_check(tmp_path):
    source = "export const size: number = await Promise.resolve(1);"
    write_program(tmp_path, {"package.yaml": "type: module", "tsconfig.json": TSCONFIG, "index.ts": source})
    run = launch(tmp_path, options={"nodeargs": "--import ferrule/register"})
    assert run.code == 0, run.output
    assert run.monitor.stack_outputs() == {"size": 1}


@pytest.mark.parametrize("kind", ["commonjs", "module"])
def test_a_debugger_gets_a_pause_before_the_program_and_an_inline_source_map(tmp_path, node, kind):
    source = 'import { writeFileSync } from "node:fs";\nwriteFileSync("started", "" as string);\ndebugger;'
    # Node can't strip this, so the ES module is compiled too.
    source += "\nenum Kind {}"
    write_program(tmp_path, {"package.json": json.dumps({"type": kind}), "index.ts": source})
    seen = {}

    def attach(process):
        url = process.stderr.readline().split()[-1]
        client = Path(__file__).parent / "debugger.js"
        seen.update(
            json.loads(node(tmp_path, "--experimental-websocket", "--no-warnings", client, url).stdout)
        )

    options = {"nodeargs": f"{PRELOAD} --inspect-brk=127.0.0.1:0"}
    run = launch(tmp_path, env=TRANSPILE_ONLY, options=options, during=attach)
    assert (run.code, run.sdks) == (0, {"ferrule"}), run.output
    assert seen["pauses"] == [{"started": False}, {"started": True}]
    (link,) = seen["maps"].values()
    source_map = json.loads(base64.b64decode(link.removeprefix("data:application/json;base64,")))
    assert (source_map["sources"], source_map["sourcesContent"]) == ([str(tmp_path / "index.ts")], [source])


INFRA = """import * as pulumi from "@pulumi/pulumi";

// Comments and types are gone from the code that runs.
interface Sizes {
    small: number;
    large: number;
}

type Size = keyof Sizes;

export async function make(size: Size) {
    await pulumi.runtime.setMocks({ newResource: () => ({ id: "id", state: {} }), call: () => ({}) });
    const thing = new pulumi.CustomResource("lab:index:Thing", size, {}, { ignoreChanges: ["tags."] });
    const other = new pulumi.CustomResource("lab:index:Thing", "other", {}, { transformations: [slip] });
    await new Promise((done) => pulumi.all([thing.urn, other.urn]).apply(done));
}

const slip = ({ props }: any) => ({ props, opts: { ignoreChanges: ["size."] } });
"""
SUITE = 'import { make } from "./infra";\ntest("it is made", () => make("small"));'
JEST = {"setupFiles": ["ferrule/register"], "transform": {"\\.ts$": "ts-jest"}, "cacheDirectory": "cache"}
RUNNERS = {
    "ts-jest": (
        {
            "jest.config.json": json.dumps(JEST),
            "tsconfig.json": '{"compilerOptions": {"isolatedModules": true, "target": "es2020"}}',
            "a.test.ts": SUITE,
        },
        ["node_modules/jest/bin/jest.js"],
    ),
    "vitest": (
        {
            "vitest.config.mjs": 'export default { test: { setupFiles: ["ferrule/register"] } };',
            "a.test.ts": 'import { test } from "vitest";' + SUITE,
        },
        ["node_modules/vitest/vitest.mjs", "run"],
    ),
    "tsx": (
        {"a.test.ts": 'import { test } from "node:test";' + SUITE},
        [*PRELOAD.split(), "--import", "tsx", "--test", "a.test.ts"],
    ),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_warning_names_the_typescript_line_under_a_test_runner(tmp_path, node, runner):
    files, args = RUNNERS[runner]
    result = node(write_program(tmp_path / "a (b)", files | {"package.json": "{}", "infra.ts": INFRA}), *args)
    assert result.returncode == 0, result.stdout
    assert "infra.ts:13" in result.stdout
    assert f"the transformation at {tmp_path}/a (b)/infra.ts:18," in result.stdout
