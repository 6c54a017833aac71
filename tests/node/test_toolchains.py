"""TypeScript 5.9 and 6, with and without ts-node, get the official launcher's verdict and its emitted text.

A program exports the text of a function, which is what a serialized function puts into the state.
"""

import json
from dataclasses import dataclass, field

import pytest
from support import assert_same_requests, launch
from support.compilers import MODULE, SMALL, tsconfig

pytestmark = pytest.mark.e2e

BUNDLED = ("5.9", "6")
TS_NODE = ("5.9 with ts-node", "6 with ts-node")
#: Its text tells the target, the kind of module, whether types were stripped, and how an import is spelt.
SIZE = "export const size: number = 1;"
TEXT = """
const pick = async (given?: { size: number }): Promise<number> => {
    /* why */ let n = given?.size; return n ??= size;
};
export const text: string = pick.toString();
"""
ALONE = "const size = 1;" + TEXT
WRONG = 'export const wrong: number = "text";'
NODENEXT = {"module": "nodenext", "target": "es2022"}
INLINED = "export const enum Sizes { One = 1 }"
USES_INLINED = (
    'import { Sizes } from "./sizes"; const size = 1; export const one = String(() => Sizes.One);' + TEXT
)
ALIASED = {"type": "module", "imports": {"#lib/*": "./lib/*.js"}}
DYNAMIC = """
import * as pulumi from "@pulumi/pulumi";
const suffix: string = "-id";
const provider = {
    async create(inputs: { label?: string }) { return { id: (inputs?.label ?? "") + suffix }; },
};
class Entry extends pulumi.dynamic.Resource {}
new Entry(provider, "entry", { label: "a" });
"""


def importing(name: str) -> str:
    return f'import {{ size }} from "{name}";' + TEXT


@dataclass
class Case:
    #: For each toolchain, the error that stops the program, or None if it runs.
    verdicts: dict[str, str | None]
    files: dict[str, str]
    env: dict[str, str] = field(default_factory=dict)
    nodeargs: str = ""


def runs(*toolchains: str) -> dict[str, str | None]:
    return dict.fromkeys(toolchains)


CASES = {
    "a dynamic provider": Case(runs("6", "6 with ts-node"), tsconfig() | {"index.ts": DYNAMIC}),
    "no tsconfig": Case(runs(*BUNDLED, *TS_NODE), {"index.ts": ALONE}),
    "ts-node's strict default": Case(
        runs("5.9") | {"5.9 with ts-node": "TS7006"}, {"index.ts": "export const text = String((a) => a);"}
    ),
    "a type error in an import": Case(
        dict.fromkeys(("6", "6 with ts-node"), "TS2322"),
        tsconfig() | {"index.ts": 'import "./wrong";', "wrong.ts": WRONG},
    ),
    "an entry point in src": Case(
        runs("5.9", *TS_NODE) | {"6": "TS5011"},
        tsconfig() | {"package.json": '{"main": "src/index.ts"}', "src/index.ts": ALONE},
    ),
    "moduleResolution: node": Case(
        runs("5.9", *TS_NODE) | {"6": "TS5107"},
        tsconfig(module="commonjs", moduleResolution="node") | {"index.ts": ALONE},
    ),
    "a const enum": Case(
        runs("6", "6 with ts-node"), tsconfig() | {"index.ts": USES_INLINED, "sizes.ts": INLINED}
    ),
    "experimentalResolver": Case(
        runs(*TS_NODE) | {"6": "Cannot find module"},
        tsconfig({"experimentalResolver": True}) | {"index.ts": importing("./size.js"), "size.ts": SIZE},
    ),
    "preferTsExts": Case(
        runs("5.9", "6 with ts-node"),
        tsconfig({"preferTsExts": True})
        | {"index.ts": 'export { size } from "./size";', "size.ts": SIZE, "size.js": "exports.size = 2;"},
    ),
    "ts-node's section, extended": Case(
        runs("6 with ts-node") | {"6": "TS2322"},
        {
            "tsconfig.json": '{"extends": "./base.json"}',
            "base.json": tsconfig({"transpileOnly": True, "compilerOptions": {"removeComments": True}})[
                "tsconfig.json"
            ],
            "index.ts": USES_INLINED + WRONG,
            "sizes.ts": INLINED,
        },
    ),
    "files, require and ignoreDiagnostics": Case(
        runs("5.9 with ts-node"),
        tsconfig({"files": True, "require": ["./first.ts"], "ignoreDiagnostics": [2322]})
        | {
            "globals.d.ts": "declare var early: number;",
            "first.ts": "globalThis.early = 3; export {};",
            "index.ts": "export const value = early;" + WRONG,
        },
    ),
    "logError": Case(runs("6 with ts-node"), tsconfig({"logError": True}) | {"index.ts": ALONE + WRONG}),
    "TS_NODE_TRANSPILE_ONLY": Case(
        runs("5.9 with ts-node") | {"5.9": "TS2322"},
        tsconfig() | {"index.ts": ALONE + WRONG},
        {"TS_NODE_TRANSPILE_ONLY": "true"},
    ),
    "TS_NODE_SKIP_IGNORE": Case(
        runs("5.9"),
        tsconfig() | {"index.ts": 'export * from "./a/node_modules/b";', "a/node_modules/b.ts": ALONE},
        {"TS_NODE_SKIP_IGNORE": "true", "PULUMI_NODEJS_TRANSPILE_ONLY": "true"},
    ),
    "a .cts file": Case(
        runs("5.9", "5.9 with ts-node"),
        tsconfig()
        | {
            "index.ts": 'declare const require: any; export const text = String(require("./pick.cts").pick);',
            "pick.cts": "declare const exports: any; exports.pick = (size: number) => size;",
        },
    ),
    "allowJs and a .cjs file": Case(
        runs("5.9", "6 with ts-node"),
        tsconfig(allowJs=True)
        | {
            "index.ts": 'export { text } from "./pick.cjs";',
            "pick.cjs": "exports.text = String((a)=>{a??=1});",
        },
    ),
    "tsx": Case(
        runs("5.9", "6 with ts-node"),
        tsconfig(noCheck=True) | {"index.ts": importing("./size"), "size.ts": SIZE},
        nodeargs="--import tsx",
    ),
    "module: a dynamic provider": Case(
        runs("5.9", "6 with ts-node"), MODULE | tsconfig(**NODENEXT) | {"index.ts": DYNAMIC}
    ),
    "module: a type error": Case(
        runs(*BUNDLED) | dict.fromkeys(TS_NODE, "TS2322"),
        MODULE | tsconfig(**NODENEXT) | {"index.ts": ALONE + WRONG},
    ),
    "module: .ts in an import": Case(
        runs("6"), MODULE | {"index.ts": importing("./size.ts"), "size.ts": SIZE}
    ),
    "module: ts-node's own target": Case(
        runs("5.9 with ts-node"),
        MODULE
        | tsconfig(module="esnext")
        | {"index.ts": "export const text = String((a?: { b: 1 }) => a?.b);"},
    ),
    "module: imports in package.json": Case(
        runs(*TS_NODE),
        tsconfig(**NODENEXT)
        | {"package.json": json.dumps(ALIASED), "index.ts": importing("#lib/size"), "lib/size.ts": SIZE},
    ),
    "module: imports without an extension": Case(
        runs("5.9 with ts-node"),
        MODULE
        | tsconfig(
            {"experimentalSpecifierResolution": "node"},
            module="esnext",
            moduleResolution="bundler",
            target="es2022",
        )
        | {"index.ts": importing("./size"), "size.ts": SIZE},
    ),
    "module: a preload keeps ts-node away": Case(
        runs("6 with ts-node"),
        MODULE | tsconfig(**NODENEXT) | {"index.ts": ALONE + WRONG, "first.cjs": ""},
        nodeargs="--require ./first.cjs",
    ),
}


#: One case for each way of compiling. The others are slow tests.
QUICK = [
    ("a dynamic provider", "6"),
    ("no tsconfig", "5.9 with ts-node"),
    ("tsx", "5.9"),
    ("module: .ts in an import", "6"),
    ("module: imports in package.json", "6 with ts-node"),
]
OTHERS = [(name, one) for name in CASES for one in CASES[name].verdicts if (name, one) not in QUICK]


@pytest.mark.parametrize(
    ("name", "toolchain"), [*QUICK, *(pytest.param(*case, marks=pytest.mark.slow) for case in OTHERS)]
)
def test_the_verdict_and_the_requests_are_the_official_ones(toolchains, tmp_path, name, toolchain):
    case = CASES[name]
    folder = toolchains.write(tmp_path / "app", toolchain, case.files)
    env = case.env | {"FERRULE_CACHE_DIR": str(tmp_path / "cache"), "TS_NODE_CACHE": "false"}
    official = launch(folder, "official", env=env, options={"nodeargs": case.nodeargs})
    ours = launch(folder, env=env, options={"nodeargs": f"--require ferrule/register {case.nodeargs}"})
    error = case.verdicts[toolchain]
    for run in (official, ours):
        assert (run.code != 0 and error in run.output) if error else run.code == 0, run.output
    if not error:
        assert (official.sdks, ours.sdks) == ({"official"}, {"ferrule"})
        assert_same_requests(official.monitor, ours.monitor, "node")


def linked_package(folder, name, place, files):
    """Installs a package as pnpm does: in a folder of its own, with a link from `place`."""
    real = folder / "store" / name / "node_modules" / name.split("@")[0]
    real.mkdir(parents=True)
    for file, text in ({"index.js": ""} | files).items():
        (real / file).write_text(text)
    (folder / place).mkdir(parents=True, exist_ok=True)
    (folder / place / real.name).symlink_to(real)


@pytest.mark.slow
def test_two_copies_of_a_linked_package_are_one_to_the_check_as_they_are_officially(toolchains, tmp_path):
    source = """import type { Id } from "ids"; import type { Used } from "user";
        export const same = String((a: Id): Used => a);"""
    folder = toolchains.write(tmp_path, "5.9", {f"app/{name}": text for name, text in tsconfig().items()})
    (folder / "app/index.ts").write_text(source)
    ids = {"index.d.ts": "export declare class Id { private brand: 1 }"}
    linked_package(folder, "user", "app/node_modules", {"index.d.ts": 'export { Id as Used } from "ids";'})
    linked_package(folder, "ids@1", "app/node_modules", ids)
    linked_package(folder, "ids@2", "store/user/node_modules", ids)
    official, ours = (launch(folder / "app", sdk) for sdk in ("official", "ferrule"))
    assert (official.code, ours.code) == (0, 0), official.output + ours.output
    assert_same_requests(official.monitor, ours.monitor, "node")


@pytest.mark.slow
def test_a_program_that_needs_the_dependencies_of_a_linked_package_still_runs(toolchains, tmp_path):
    source = 'import type { Size } from "user"; export const size: Size = { value: 1 };'
    folder = toolchains.write(tmp_path, "5.9", {f"app/{name}": text for name, text in tsconfig().items()})
    (folder / "app/index.ts").write_text(source)
    linked_package(folder, "user", "app/node_modules", {"index.d.ts": 'export * from "sizes";'})
    linked_package(
        folder, "sizes", "store/user/node_modules", {"index.d.ts": "export type Size = { value: 1 };"}
    )
    assert "TS2305" in launch(folder / "app", "official").output
    assert launch(folder / "app").monitor.stack_outputs() == {"size": {"value": 1}}


def report(node, folder, *nodeargs):
    script = folder / "node_modules/ferrule/bindings-node/lib/toolchain.js"
    result = node(folder, *nodeargs, script, ".", env={"PULUMI_NODEJS_TYPESCRIPT": "true"})
    answer = json.loads(result.stdout.splitlines()[-1])
    return answer["ferrule"], answer["official"]


#: What Node can't run by stripping types, so that the official launcher fails.
BEYOND_NODE = {
    "the output's name": {"index.ts": 'export { size } from "./size.js";', "size.ts": SIZE},
    "an enum": {"index.ts": "enum Sizes { One = 1 }\nexport const size = Sizes.One;"},
    "a type among the imports": {
        "index.ts": 'import { Size } from "./size.ts"; export const size: Size = 1;',
        "size.ts": "export type Size = number;",
    },
    "an alias": {
        "package.json": json.dumps(ALIASED),
        "index.ts": 'export { size } from "#lib/size";',
        "lib/size.ts": SIZE,
    },
}


@pytest.mark.parametrize(
    "case",
    [case if case == "an enum" else pytest.param(case, marks=pytest.mark.slow) for case in BEYOND_NODE],
)
def test_a_module_that_node_cannot_run_is_compiled_and_the_user_is_told(toolchains, tmp_path, node, case):
    files = MODULE | tsconfig(rewriteRelativeImportExtensions=True, rootDir=".") | BEYOND_NODE[case]
    folder = toolchains.write(tmp_path, "5.9", files)
    run = launch(folder)
    assert run.code == 0, run.output
    assert run.monitor.stack_outputs() == {"size": 1}
    assert "--no-experimental-strip-types" in run.output
    assert report(node, folder) == ("TypeScript 5.9.3", None)


@pytest.mark.slow
def test_a_module_is_compiled_and_checked_where_node_is_told_not_to_strip(toolchains, tmp_path):
    folder = toolchains.write(tmp_path, "5.9", MODULE | tsconfig() | {"index.ts": WRONG})
    run = launch(folder, options={"nodeargs": "--require ferrule/register --no-experimental-strip-types"})
    assert (run.code, run.monitor.requests()) == (32, [])
    assert "TS2322" in run.output


@pytest.mark.slow
def test_modules_that_ts_node_would_make_commonjs_of_still_run(toolchains, tmp_path, node):
    folder = toolchains.write(tmp_path, "5.9 with ts-node", MODULE | tsconfig() | {"index.ts": SIZE})
    assert "exports is not defined" in launch(folder, "official").output
    assert launch(folder).monitor.stack_outputs() == {"size": 1}
    assert report(node, folder) == ("ts-node 10.9.2 with TypeScript 5.9.3", None)


@pytest.mark.parametrize(
    ("toolchain", "files", "nodeargs", "name"),
    [
        ("6", {}, [], "TypeScript 6.0.3"),
        ("6 with ts-node", {}, [], "ts-node 10.9.2 with TypeScript 6.0.3"),
        ("6", MODULE, [], "Node's type stripping"),
        ("6", MODULE, ["--import", "tsx"], "the loader in nodeargs"),
        ("6", {"index.js": ""}, [], "nobody"),
    ],
)
def test_the_report_names_who_compiles_and_runs_nothing(
    toolchains, tmp_path, node, toolchain, files, nodeargs, name
):
    folder = toolchains.write(tmp_path, toolchain, files | {"index.ts": "process.exit(3);"})
    assert report(node, folder, *nodeargs) == (name, name)


@pytest.mark.parametrize("kind", ["commonjs", "module"])
def test_under_ts_node_an_edit_is_checked_before_anything_is_registered(toolchains, tmp_path, kind):
    suffix = ".js" if kind == "module" else ""
    files = {
        "package.json": json.dumps({"type": kind}),
        "tsconfig.json": json.dumps({"compilerOptions": SMALL | NODENEXT}),
        "index.ts": f'import {{ Size }} from "./size{suffix}";\n\nexport const size: Size = 1;',
        "size.ts": "export type Size = number;",
    }
    folder = toolchains.write(tmp_path / "app", "6 with ts-node", files)
    env = {"FERRULE_CACHE_DIR": str(tmp_path / "cache")}
    assert launch(folder, env=env).monitor.stack_outputs() == {"size": 1}
    (folder / "size.ts").write_text("export type Size = string;")
    run = launch(folder, env=env)
    assert (run.code, run.monitor.requests()) == (32, [])
    assert "index.ts(3,14): error TS2322" in run.output


def test_an_unchanged_program_never_loads_ts_node(toolchains, tmp_path):
    source = """declare const require: any;
        export const loaded = Object.keys(require.cache).some((file) => file.includes("/ts-node/dist/"));"""
    folder = toolchains.write(tmp_path / "app", "6 with ts-node", tsconfig() | {"index.ts": source})
    for loaded in (True, False):
        run = launch(folder, env={"FERRULE_CACHE_DIR": str(tmp_path / "cache")})
        assert run.monitor.stack_outputs() == {"loaded": loaded}


@pytest.mark.parametrize("kind", ["commonjs", "module"])
@pytest.mark.slow
def test_under_the_hooks_of_ts_node_an_error_names_the_typescript_line(toolchains, tmp_path, kind):
    files = tsconfig({"experimentalResolver": True}, **NODENEXT) | {
        "package.json": json.dumps({"type": kind}),
        "index.ts": 'export interface Erased {\n    gone: true;\n}\n\nthrow new Error("boom");',
    }
    assert "index.ts:5:7" in launch(toolchains.write(tmp_path, "6 with ts-node", files)).output
