"""What `plan --before git:REF` does when the earlier program can't run, or is interrupted."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import write_program
from support.compilers import tsconfig
from support.launch import environment

from .conftest import COMMANDS
from .programs import python, source


def commit(folder, files):
    write_program(folder, files)
    for line in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"):
        subprocess.run(["git", *line.split()], cwd=folder, check=True)


def is_running(process_id):
    state = subprocess.run(["ps", "-o", "stat=", "-p", process_id], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.mark.parametrize(
    ("entry", "text", "cause"),
    [
        ("index.js", source("node", 'thing("a", {size: require("library").size})'), "Cannot find module"),
        ("index.ts", 'export { size } from "library";', "error TS2307"),
    ],
    ids=["javascript", "typescript"],
)
def test_a_library_that_is_built_into_an_ignored_folder(ferrule, tmp_path, entry, text, cause):
    files = {
        ".gitignore": "dist\nnode_modules\n",
        "library/package.json": '{"name": "library", "main": "dist/index.js"}',
        "library/dist/index.js": "exports.size = 1;",
        "library/dist/index.d.ts": "export const size: number;",
        "app/tsconfig.json": tsconfig()["tsconfig.json"],
        f"app/{entry}": text,
    }
    commit(tmp_path, files)
    (tmp_path / "app" / "node_modules").mkdir(exist_ok=True)
    (tmp_path / "app" / "node_modules" / "library").symlink_to(tmp_path / "library")
    result = ferrule("plan app --before git:HEAD --json", package="node")
    headline, _, original = result.json["error"]["message"].partition("\n")
    assert (result.code, "lacks what git ignores: `library/dist/`" in headline) == (1, True), headline
    assert "--before ../before/app" in headline
    assert cause in original
    assert ferrule("plan app", package="node").code == 0


def test_a_changed_lock_file_makes_the_plan_uncertain(ferrule, tmp_path):
    files = {"index.js": source("node", 'thing("a", {})'), "npm-shrinkwrap.json": "{}"}
    commit(tmp_path, files | {".gitignore": "node_modules\n"})
    result = ferrule("plan . --before git:HEAD --keep a", {"npm-shrinkwrap.json": "{ }"}, package="node")
    assert (result.code, "npm-shrinkwrap.json changed" in result.stdout) == (3, True)


@pytest.mark.parametrize(
    ("package", "number"), [("python", signal.SIGINT), ("python", signal.SIGHUP), ("node", signal.SIGTERM)]
)
def test_an_interrupt_leaves_neither_the_checkout_nor_the_program(tmp_path_factory, package, number):
    folder, scratch, marks = (tmp_path_factory.mktemp(name) for name in ("work", "scratch", "marks"))
    program = f"""import os, subprocess, time
print("started", flush=True)
child = subprocess.Popen(["sleep", "60"])
open("{marks}/draft", "w").write(f"{{os.getpid()}} {{child.pid}}")
os.rename("{marks}/draft", "{marks}/ids")
time.sleep(60)"""
    commit(folder, {"a.py": python(program)})
    env = environment("ferrule") | {"TMPDIR": str(scratch)}
    env["PATH"] = f"{Path(COMMANDS['python'][0]).parent}{os.pathsep}{env['PATH']}"
    line = [*COMMANDS[package], "plan", "a.py", "--before", "git:HEAD"]
    with subprocess.Popen(
        line, cwd=folder, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as command:
        while not (marks / "ids").exists():
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.05)
        command.send_signal(number)
        said = command.stderr.read()
    assert (command.returncode, b"started" in said, list(scratch.glob("ferrule-*"))) == (-number, True, [])
    assert [it for it in (marks / "ids").read_text().split() if is_running(it)] == []
