"""Switching with uv, Poetry, pnpm, Yarn and Bun, by the manual's lines, with `doctor` and the real engine.

The cases with `git` in their names compile Ferrule, and are left to `make test-git-installs`.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path

import pytest
from support.launch import environment
from support.tools import TESTS
from support.users_tools import tool

PROGRAMS = Path(__file__).parent / "programs"
MANUAL = (TESTS.parent / "sdk-docs/manual/getting-started.md").read_text(encoding="utf-8")
LOCKED = json.loads((TESTS / "package-lock.json").read_text(encoding="utf-8"))["packages"]
NODE_PACKAGES = {
    name: LOCKED[f"node_modules/{name}"]["version"]
    for name in ("@pulumi/pulumi", "@types/node", "typescript")
}
PYPROJECT = f"""
[project]
name = "shop"
version = "1"
requires-python = "=={sys.version_info.major}.{sys.version_info.minor}.*"
dependencies = ["pulumi=={version("pulumi")}"]

[tool.poetry]
package-mode = false
"""
ROWS = {"uv": "uv", "poetry": "Poetry", "pnpm": "pnpm", "yarn": "Yarn 1", "berry": "Yarn 4", "bun": "Bun"}
SETTINGS = {
    "POETRY_KEYRING_ENABLED": "false",
    "UV_PYTHON": sys.executable,
    "UV_PYTHON_DOWNLOADS": "never",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    "YARN_ENABLE_TELEMETRY": "false",
}


class Project:
    """A stack's project, with one package manager on PATH."""

    def __init__(self, stack, manager):
        self.stack, self.manager, self.folder = stack, manager, stack.project
        self.command = "yarn" if manager == "berry" else manager
        (stack.folder / "bin" / self.command).symlink_to(tool(manager))
        stack.env |= SETTINGS | {"POETRY_VIRTUALENVS_PATH": str(stack.folder / "poetry")}

    def run(self, line, *, status=0, env=None):
        variables = self.stack.command().env | (env or {})
        done = subprocess.run(
            line, shell=True, cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def add(self, source, package):
        """Runs the manual's line."""
        row = re.search(rf"^\| {ROWS[self.manager]} \|(.*)", MANUAL, re.MULTILINE)[1]
        line = re.findall("`(.+?)`", row)[source == "git"]
        place = package.removeprefix("git+")
        if "COMMIT" in line:
            line = line.replace("COMMIT", self.run(f"git ls-remote {place} HEAD").split()[0])
        self.run(re.sub("WHEEL|TARBALL|URL", shlex.quote(place), line))

    def doctor(self, command=None, **options):
        """The answer and the findings' codes, by default from a command that is installed elsewhere."""
        command = command or shlex.quote(str(Path(sys.executable).with_name("ferrule")))
        report = json.loads(self.run(f"{command} doctor --json", status=None, **options))
        self.findings = report["findings"]
        return report["active"], [finding["code"] for finding in self.findings]

    def write(self, name, entry):
        self.stack.write({entry: (PROGRAMS / name).read_text(encoding="utf-8")})
        # The project is to find only its own packages.
        (self.folder / "node_modules").unlink()

    def assert_deploys_on_ferrule(self):
        assert self.stack.up().ops == {"a": ["create"]}
        assert self.stack.resources()["a"]["inputs"] == {"on": True}


@pytest.fixture
def served(git, tmp_path):
    """The repository over HTTP, on loopback."""
    subprocess.run(
        ["git", "clone", "--quiet", "--bare", git.removeprefix("git+"), "sdk.git"], cwd=tmp_path, check=True
    )
    subprocess.run(["git", "update-server-info"], cwd=tmp_path / "sdk.git", check=True)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/sdk.git"
        server.shutdown()


def python_project(stack, manager):
    project = Project(stack, manager)
    (project.folder / "pyproject.toml").write_text(PYPROJECT)
    project.write("required.py", "__main__.py")
    stack.options = {"toolchain": manager}
    project.run(f"{manager} sync" if manager == "uv" else "poetry install")
    return project


def node_project(stack, manager, linker="node-modules"):
    project = Project(stack, manager)
    (project.folder / "package.json").write_text(json.dumps({"name": "shop", "dependencies": NODE_PACKAGES}))
    project.write("required.ts", "index.ts")
    if manager == "berry":
        (project.folder / "yarn.lock").touch()
        (project.folder / ".yarnrc.yml").write_text(f"nodeLinker: {linker}\n")
    project.run(f"{project.command} install")
    return project


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("manager", ["uv", "poetry"])
def test_python(stack, request, manager, source):
    project = python_project(stack, manager)
    assert project.doctor() == (False, ["not-installed", "not-locked"])
    assert project.findings[0]["fix"].startswith(f"{manager} add ")
    project.add(source, request.getfixturevalue(source))
    project.run(f"{manager} sync")
    assert project.doctor(f"{manager} run ferrule") == (True, [])
    if manager == "uv":
        # CLI 3.125 doesn't know uv, and the stock host of a later one isn't packaged.
        stack.options = {"virtualenv": ".venv"}
        project.run("uv pip install --python .venv pip")
    project.assert_deploys_on_ferrule()


def test_a_wheel_that_the_lock_file_lacks_is_found_before_a_sync_removes_it(stack, wheel):
    project = python_project(stack, "uv")
    project.run(f"uv pip install --python .venv {shlex.quote(wheel)}")
    assert project.doctor() == (True, ["not-locked"])
    (fix,) = (finding["fix"] for finding in project.findings)
    project.run("uv sync")
    assert project.doctor() == (False, ["not-installed", "not-locked"])
    project.run(fix)
    assert project.doctor() == (True, [])

    # Without `toolchain`, the CLI's version decides between uv's environment and the Python on PATH.
    stack.options = {}
    project.run(f"uv venv other && uv pip install --python other pulumi=={version('pulumi')}")
    assert project.doctor(env={"PULUMI_PYTHON_CMD": "other/bin/python"}) == (None, ["toolchain"])
    assert project.doctor(env={"UV_PROJECT_ENVIRONMENT": "other"}) == (None, ["not-installed"])


@pytest.mark.parametrize("source", ["tarball", "git"])
@pytest.mark.parametrize("manager", ["pnpm", "yarn", "berry"])
def test_node(stack, request, manager, source):
    project = node_project(stack, manager)
    assert project.doctor() == (False, ["not-installed", "not-locked"])
    assert project.findings[0]["fix"].startswith(f"{project.command} add ")
    project.add(
        source, request.getfixturevalue("served" if (manager, source) == ("berry", "git") else source)
    )
    assert project.doctor("node_modules/.bin/ferrule") == (True, [])
    project.assert_deploys_on_ferrule()


def test_each_package_of_a_pnpm_workspace_gets_the_options_on_its_own_copy_of_pulumi(stack, tarball):
    project = Project(stack, "pnpm")
    oldest = json.loads((TESTS / "reference/oldest/package.json").read_text(encoding="utf-8"))
    versions = {"project": NODE_PACKAGES, "older": oldest["dependencies"]}
    (stack.folder / "package.json").write_text("{}")
    (stack.folder / "pnpm-workspace.yaml").write_text(json.dumps({"packages": list(versions)}))
    project.write("required.ts", "index.ts")
    options = {"strict": True, "noEmit": True, "skipLibCheck": True, "module": "nodenext", "types": []}
    for name, packages in versions.items():
        manifest = {"name": name, "dependencies": packages | {"ferrule": f"file:{tarball}"}}
        (stack.folder / name).mkdir(exist_ok=True)
        (stack.folder / name / "package.json").write_text(json.dumps(manifest))
        (stack.folder / name / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
        shutil.copy(PROGRAMS / "ignoring.ts", stack.folder / name)
    project.run("pnpm install")
    assert len(list(stack.folder.glob("node_modules/.pnpm/@pulumi+pulumi@*"))) == 2
    project.run("pnpm --recursive exec tsc")
    project.assert_deploys_on_ferrule()


def test_plug_n_play_works_only_under_yarn_and_doctor_says_so(stack, tarball):
    project = node_project(stack, "berry", linker="pnp")
    project.add("tarball", tarball)
    assert project.doctor("yarn ferrule") == (True, [])
    assert project.doctor() == (False, ["plug-n-play"])
    project.run(project.findings[0]["fix"])
    assert project.doctor() == (True, [])


def test_bun_installs_it_but_does_not_run_it(stack, tarball):
    project = node_project(stack, "bun")
    project.add("tarball", tarball)
    stack.options = {"packagemanager": "bun"}
    assert project.doctor() == (True, [])
    project.assert_deploys_on_ferrule()

    env = environment("ferrule") | {"PULUMI_NODEJS_MONITOR": "127.0.0.1:1"}
    done = subprocess.run(
        [tool("bun"), "index.ts"], cwd=project.folder, env=env, capture_output=True, text=True
    )
    assert (done.returncode, "Bun runs the program" in done.stderr) == (1, True), done.stderr
    (stack.folder / "bun").mkdir()
    (stack.folder / "bun/node").symlink_to(tool("bun"))
    assert project.doctor(env={"PATH": f"{stack.folder / 'bun'}{os.pathsep}{os.defpath}"}) == (False, ["bun"])
