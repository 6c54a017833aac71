"""Each way to install, in an empty project outside the checkout, beside the official SDK."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.tools import NEWEST_NODE, OLDEST_NODE, TESTS, interpreter_folder

ROOT = TESTS.parent
PROGRAMS = Path(__file__).parent / "programs"
PYTHONS = OLDEST_PYTHON, NEWEST_PYTHON = "3.10", "3.15"
NODES = OLDEST_NODE, NEWEST_NODE
REPLACED = ["create-replacement", "replace", "delete-replaced"]


def pinned(file, pattern):
    return re.search(pattern, (ROOT / file).read_text(encoding="utf-8"), re.MULTILINE)[1]


VERSION = pinned("Cargo.toml", r'^version = "(.+)"')


@pytest.fixture
def run(stack):
    def run(*argv):
        done = subprocess.run(argv, cwd=stack.project, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def without_rust(monkeypatch, tmp_path):
    """Leaves nothing on PATH but one version of a language, and what the test plugins' scripts need."""

    def switch(package, version):
        interpreter = interpreter_folder(package, version)
        tools = tmp_path / "tools"
        tools.mkdir()
        for name in ("sh", "sleep"):
            (tools / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", f"{interpreter}{os.pathsep}{tools}")
        assert not shutil.which("cargo")

    return switch


def do_the_main_job(stack, run, ferrule, program, entry):
    """The program watches `.spec.replicas`, which has no effect unless Ferrule sends it."""
    assert run(ferrule, "--version").split() == ["ferrule", VERSION]
    text = (PROGRAMS / program).read_text(encoding="utf-8")
    stack.write({entry: text})
    assert stack.up().ops == {"nginx": ["create"]}
    (stack.folder / "state.json").write_text(json.dumps(stack.export()))

    stack.write({entry: text.replace('"replicas": 1', '"replicas": 3').replace("replicas: 1", "replicas: 3")})
    plan = json.loads(run(ferrule, "plan", ".", "--state", stack.folder / "state.json", "--json"))
    assert [step["op"] for step in plan["steps"] if step["name"] == "nginx"] == REPLACED
    assert stack.up().ops == {"nginx": REPLACED}


@pytest.mark.parametrize(
    ("source", "version"),
    [("wheel", OLDEST_PYTHON), ("wheel", NEWEST_PYTHON), ("sdist", None), ("git", None)],
)
def test_pip(source, version, request, stack, run, without_rust):
    package = request.getfixturevalue(source)
    if version:
        without_rust("python", version)
    scripts = stack.folder / "venv/bin"
    run("python3" if version else sys.executable, "-m", "venv", scripts.parent)
    python = stack.env["PULUMI_PYTHON_CMD"] = str(scripts / "python")
    assert run(python, "--version").startswith(f"Python {version or 3}.")
    official = pinned("tests/requirements.txt", "^(pulumi==.+)")
    run(python, "-m", "pip", "install", "--no-compile", package, official)
    do_the_main_job(stack, run, scripts / "ferrule", "nginx.py", "__main__.py")
    if version == OLDEST_PYTHON:
        mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python]
        run(*mypy, shutil.copy(PROGRAMS / "consumer.py", stack.project))

    run(python, "-m", "pip", "uninstall", "--yes", "ferrule")
    assert not list(scripts.parent.rglob("*ferrule*"))
    assert stack.preview().ops == {"nginx": ["same"]}


@pytest.mark.parametrize(
    ("source", "version"), [("tarball", OLDEST_NODE), ("tarball", NEWEST_NODE), ("git", None)]
)
def test_npm(source, version, request, stack, run, without_rust):
    package = request.getfixturevalue(source)
    if version:
        without_rust("nodejs", version)
        assert run("node", "--version").startswith(f"v{version}.")
    (stack.project / "package.json").write_text("{}")
    locked = json.loads((TESTS / "package-lock.json").read_text(encoding="utf-8"))["packages"]
    names = ("@pulumi/pulumi", "@types/node", "typescript")
    others = [f"{name}@{locked[f'node_modules/{name}']['version']}" for name in names]
    quietly = ["--no-audit", "--no-fund", "--prefer-offline"]
    run("npm", "install", *quietly, package, *others)
    scripts = stack.project / "node_modules/.bin"
    do_the_main_job(stack, run, scripts / "ferrule", "nginx.ts", "index.ts")
    if version == NEWEST_NODE:
        consumer = shutil.copy(PROGRAMS / "consumer.ts", stack.project)
        run(scripts / "tsc", "--noEmit", "--strict", "--target", "es2022", "--module", "node16", consumer)
        os.remove(consumer)

    run("npm", "uninstall", *quietly, "ferrule")
    assert not list(stack.project.rglob("*ferrule*"))
    transpile_only = {"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
    assert stack.preview(sdk="official", env=transpile_only).ops == {"nginx": ["same"]}


def test_the_versions_that_are_claimed_are_the_ones_tested():
    assert pinned("pyproject.toml", r'^requires-python = ">=(.+)"') == OLDEST_PYTHON
    assert pinned("package.json", r'"node": ">=(.+)"') == OLDEST_NODE
    claim = f"Python {' and '.join(PYTHONS)}, and on Node {' and '.join(NODES)}."
    assert claim in (ROOT / "sdk-docs/manual/tested.md").read_text(encoding="utf-8")


def test_every_package_has_the_workspace_version(wheel, sdist, tarball):
    for package in (wheel, sdist, tarball):
        assert re.match(rf"ferrule-{re.escape(VERSION)}[-.]\D", Path(package).name)
