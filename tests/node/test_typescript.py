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
    (entry,) = (project.cache / "typescript").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]
    entry.write_text(entry.read_text().replace("size = 1", "size = 9"))
    assert project.run().monitor.stack_outputs() == {"compiled": True, "value": 1}
    assert not project.loads_the_compiler()


def test_a_cache_that_others_can_write_to_is_not_used(project):
    project.run()
    (project.cache / "typescript").chmod(0o777)
    assert project.loads_the_compiler()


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
