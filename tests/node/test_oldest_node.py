"""TypeScript on the oldest supported Node, which can neither strip types nor `require` an ES module."""

import json
import os

import pytest
from support import launch
from support.compilers import tsconfig
from support.tools import OLDEST_NODE, interpreter_folder

pytestmark = pytest.mark.e2e

FILES = tsconfig(module="nodenext", target="es2022") | {
    "size.ts": "export const size: number = 1;",
    "index.ts": """import { size } from "./size%s";
        declare const process: { versions: { node: string } };
        export const found = `${size} on ${process.versions.node}`;""",
}


@pytest.fixture
def run(toolchains, tmp_path):
    def start(toolchain, kind):
        index = FILES["index.ts"] % (".js" if kind == "module" else "")
        files = FILES | {"package.json": json.dumps({"type": kind}), "index.ts": index}
        path = f"{interpreter_folder('nodejs', OLDEST_NODE)}{os.pathsep}{os.environ['PATH']}"
        env = {"PATH": path, "FERRULE_CACHE_DIR": str(tmp_path / "cache")}
        return launch(toolchains.write(tmp_path / "app", toolchain, files), env=env)

    return start


@pytest.mark.parametrize("kind", ["commonjs", "module"])
@pytest.mark.parametrize("toolchain", ["5.9", "5.9 with ts-node"])
def test_a_program_runs(run, toolchain, kind):
    result = run(toolchain, kind)
    assert result.code == 0, result.output
    assert result.monitor.stack_outputs()["found"].startswith(f"1 on {OLDEST_NODE}.")


def test_typescript_7_asks_for_a_newer_node(run):
    result = run("7", "commonjs")
    assert (result.code, result.monitor.requests()) == (32, [])
    assert f"needs Node 20.19, 22.12 or newer, and this is Node {OLDEST_NODE}." in result.output
