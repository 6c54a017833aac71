"""Type checking, its cache, source maps and our own declarations."""

import json
import os
import stat
from pathlib import Path

import pytest
from support import launch, write_program

OPTIONS = {"strict": True, "types": [], "lib": ["es5"], "skipLibCheck": True}
FILES = {
    "package.json": "{}",
    "tsconfig.json": '{"extends": "./base.json"}',
    "base.json": json.dumps({"compilerOptions": OPTIONS}),
    "index.ts": """
        import { size } from "./sizes";
        import { Shape } from "./shape";
        import { unit } from "units";
        declare const require: any;
        const shape: Shape = { size, unit };
        const unused = 0;
        export const compiled = Object.keys(require.cache).some((file) => /typescript\\.js$/.test(file));
        export const value = shape.size;
    """,
    "sizes/index.ts": "export const size = 1;",
    "shape.ts": "export interface Shape { size: number; unit: string }",
    "packages/node_modules/units/index.js": 'exports.unit = "m";',
    "packages/node_modules/units/index.d.ts": "export const unit: string;",
}


class Project:
    """A small program in `packages/`, below its dependency, with a cache of its own."""

    def __init__(self, root):
        self.cache = root / "cache"
        self.root = write_program(root, {})
        self.folder = root / "packages/app"
        self.write(FILES)

    def write(self, files):
        for name, text in files.items():
            file = (self.root if name.startswith("packages/") else self.folder) / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    def run(self, **env):
        return launch(self.folder, env={"FERRULE_CACHE_DIR": str(self.cache), **env})

    def entries(self):
        return [path for path in (self.cache / "typescript").iterdir() if path.is_file()]

    def loads_the_compiler(self, **env):
        run = self.run(**env)
        assert run.code == 0, run.output
        return run.monitor.stack_outputs()["compiled"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_an_unchanged_program_never_loads_the_compiler_even_if_its_files_are_rewritten(project):
    assert project.loads_the_compiler()
    assert not project.loads_the_compiler()
    project.write(FILES)
    assert not project.loads_the_compiler()


BREAKING_EDITS = {
    "entry point": {"index.ts": "export const value: string = 1;"},
    "imported source": {"sizes/index.ts": 'export const size = "";'},
    "imported source alone": {"sizes/index.ts": "export const size = 1; const other: string = 1;"},
    "source imported for its types": {"shape.ts": "export interface Shape { size: string; unit: string }"},
    "new file that shadows another": {"sizes.ts": 'export const size = "";'},
    "tsconfig": {"tsconfig.json": '{"extends": "./base.json", "compilerOptions": {"noUnusedLocals": true}}'},
    "extended tsconfig": {"base.json": json.dumps({"compilerOptions": OPTIONS | {"noUnusedLocals": True}})},
    "dependency": {"packages/node_modules/units/index.d.ts": "export const unit: number;"},
    "nearer dependency": {"node_modules/units/index.d.ts": "export const unit: number;"},
}


@pytest.mark.parametrize("edit", BREAKING_EDITS)
def test_an_edit_is_checked_before_anything_is_registered(project, edit):
    assert project.loads_the_compiler()
    project.write(BREAKING_EDITS[edit])
    run = project.run()
    assert run.code == 32
    assert "error TS" in run.output
    assert not run.monitor.requests()


def test_an_edit_that_keeps_the_size_and_time_of_a_file_is_seen(project):
    project.run()
    file = project.folder / "sizes/index.ts"
    before = file.stat()
    file.write_text("export const size = 2;")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run().monitor.stack_outputs()["value"] == 2


def test_transpile_only_skips_the_check_and_does_not_vouch_for_the_program(project):
    project.write(BREAKING_EDITS["imported source"])
    assert project.run(PULUMI_NODEJS_TRANSPILE_ONLY="true").code == 0
    assert project.run().code == 32


def test_the_cache_is_private_and_a_damaged_entry_is_rebuilt(project):
    project.run()
    (entry,) = project.entries()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]
    entry.write_text(entry.read_text().replace("size = 1", "size = 9"))
    assert project.run().monitor.stack_outputs() == {"compiled": True, "value": 1}
    assert not project.loads_the_compiler()


def test_a_cache_that_others_can_write_to_is_not_used(project):
    project.run()
    (project.cache / "typescript").chmod(0o777)
    assert project.loads_the_compiler()


def test_only_old_temporary_files_are_removed(project):
    project.run()
    (entry,) = project.entries()
    recent, abandoned = (entry.with_name(f".tmp{name}") for name in ("recent", "abandoned"))
    recent.touch()
    abandoned.touch()
    for file in (entry, abandoned):
        os.utime(file, (0, 0))
    assert not project.loads_the_compiler()
    assert (recent.exists(), abandoned.exists()) == (True, False)


UNCHECKED = {"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
# Writes the files in the variable FILES while the program runs.
GENERATOR = """
    declare const process: any;
    const files = JSON.parse(process.env.FILES);
    Object.keys(files).forEach((name) => process.getBuiltinModule("fs").writeFileSync(name, files[name]));
    export {};
"""
LATE = 'import "./generate"; declare const require: any; export const value = require("./gen").value;'
INLINING = 'import { Size } from "%s"; export const value = Size.Now;'
ENUM = "export declare const enum Size { Now = %d }"
VALUE = "export const value = %d;"
MODULE = {"package.json": '{"type": "module"}'}
LATE_IMPORT = 'import "./generate.js"; export const { value } = await import("./gen" + ".js");'
GENERATED = {
    "required": ({"index.ts": LATE}, "gen.ts", VALUE, {}),
    "required, unchecked": ({"index.ts": LATE}, "gen.ts", VALUE, UNCHECKED),
    "imported at the top": (
        {"index.ts": 'import "./generate"; export { value } from "./gen";', "gen.ts": VALUE % 1},
        "gen.ts",
        VALUE,
        {},
    ),
    "an ES module": (MODULE | {"index.ts": LATE_IMPORT}, "gen.ts", VALUE, {}),
    "an ES module, unchecked": (MODULE | {"index.ts": LATE_IMPORT}, "gen.ts", VALUE, UNCHECKED),
    "inlined": ({"index.ts": LATE, "gen.ts": INLINING % "./size"}, "size.d.ts", ENUM, {}),
    "inlined from a package": (
        {"index.ts": LATE, "gen.ts": INLINING % "units"},
        "../node_modules/units/index.d.ts",
        ENUM,
        {},
    ),
}


@pytest.mark.parametrize("case", GENERATED)
def test_a_file_that_the_program_writes_is_never_served_stale(project, case):
    files, name, template, env = GENERATED[case]
    options = OPTIONS | {"lib": ["es2015"]}
    project.write(files | {"generate.ts": GENERATOR, "base.json": json.dumps({"compilerOptions": options})})
    for value in (1, 2, 1):
        run = project.run(FILES=json.dumps({name: template % value}), **env)
        assert run.code == 0, run.output
        assert run.monitor.stack_outputs() == {"value": value}


def test_a_file_that_is_loaded_twice_is_compiled_as_it_is_each_time(project):
    source = """declare const require: any;
        export const values = [1, 2].map((value) => {
            require("fs").writeFileSync("gen.ts", "export const value = " + value);
            delete require.cache[require.resolve("./gen")];
            return require("./gen").value;
        });"""
    project.write({"index.ts": source})
    for _ in ("compiled", "cached"):
        assert project.run().monitor.stack_outputs() == {"values": [1, 2]}


def test_a_late_file_is_checked_with_the_globals_of_a_cached_program(project):
    project.write({"generate.ts": GENERATOR, "index.ts": LATE + "declare global { type Size = number }"})
    for value, code in (("1", 0), ("2", 0), ('"text"', 32)):
        run = project.run(FILES=json.dumps({"gen.ts": f"export const value: Size = {value};"}))
        assert run.code == code, run.output
    assert "TS2322" in run.output


def test_without_type_checks_an_edit_costs_one_file(project):
    def compiled_by_a_run():
        def entries():
            return {(entry.name, entry.stat().st_ino) for entry in project.cache.glob("typescript/files/*")}

        before = entries()
        outputs = project.run(**UNCHECKED).monitor.stack_outputs()
        return len(entries() - before), outputs["compiled"], outputs["value"]

    assert compiled_by_a_run() == (2, True, 1)
    assert compiled_by_a_run() == (0, False, 1)
    project.write({"sizes/index.ts": "export const size = 2;"})
    assert compiled_by_a_run() == (1, True, 2)
    project.write({"base.json": json.dumps({"compilerOptions": OPTIONS | {"removeComments": True}})})
    assert compiled_by_a_run() == (2, True, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_says_how_a_source_is_read(project, encoding):
    (project.folder / "index.ts").write_text('\ufeffexport const value = "é";', encoding=encoding)
    assert project.run().monitor.stack_outputs() == {"value": "é"}


def test_a_missing_tsconfig_is_named(project):
    run = project.run(PULUMI_NODEJS_TSCONFIG_PATH="missing.json")
    assert run.code == 32
    assert "missing.json" in run.output


@pytest.mark.parametrize("kind", ["commonjs", "module"])
def test_errors_and_positions_name_the_typescript_line(tmp_path, kind):
    files = {
        "package.json": json.dumps({"type": kind}),
        "tsconfig.json": json.dumps({"compilerOptions": {"types": [], "skipLibCheck": True}}),
        "index.ts": 'import { make } from "./make%s";\n\nmake();' % (".js" if kind == "module" else ""),
        "make.ts": """import { ComponentResource } from "ferrule";
            interface Erased {
                gone: true;
            }
            export function make() {
                new ComponentResource("a:b:C", "made");
                throw new Error("boom");
            }""",
    }
    write_program(tmp_path, files)
    for _ in ("compiled", "cached"):
        run = launch(tmp_path, env={"FERRULE_CACHE_DIR": str(tmp_path / "cache")})
        assert "make.ts:7" in run.output
        position = run.monitor.registered()["made"]["sourcePosition"]
        assert (position["uri"], position["line"]) == ((tmp_path / "make.ts").as_uri(), 6)


def test_our_declarations_work_with_provider_packages_under_strict(node):
    result = node(Path(__file__).parent / "consumer", "../../node_modules/typescript/bin/tsc")
    assert result.returncode == 0, result.stdout
