"""The built packages, on this machine or on emulated ones. Everything here also runs on macOS and Windows."""

import json
import shutil
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from support import program_file
from support.tools import TESTS

from .emulated import EMULATED
from .machine import Machine


def pytest_addoption(parser):
    parser.addoption(
        "--packages",
        type=Path,
        default=TESTS.parent / "dist",
        help="the folder with the wheels and the tarball",
    )
    parser.addoption("--emulate", action="append", choices=EMULATED, help="in place of this machine")


def pytest_generate_tests(metafunc):
    if "machine" in metafunc.fixturenames:
        names = metafunc.config.getoption("emulate", None) or ["here"]
        metafunc.parametrize("machine", names, indirect=True, scope="session")


@pytest.fixture(scope="session")
def packages(request):
    return request.config.getoption("packages", TESTS.parent / "dist").resolve()


@pytest.fixture(scope="session")
def machine(request, packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with nullcontext(Machine()) if request.param == "here" else EMULATED[request.param]() as machine:
        machine.env["FERRULE_CACHE_DIR"] = machine.spell(folder / "cache")
        machine.install(folder / "venv", packages)
        yield machine


@pytest.fixture(scope="session")
def modules(packages, tmp_path_factory):
    """One installation for every platform, in a folder whose name needs quoting and more than ASCII."""
    folder = tmp_path_factory.mktemp("npm") / "Zoë's infra (x86)"
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    locked = json.loads((TESTS / "package-lock.json").read_text(encoding="utf-8"))["packages"]
    names = ("@pulumi/pulumi", "@pulumi/random", "@types/node", "typescript")
    others = [f"{name}@{locked[f'node_modules/{name}']['version']}" for name in names]
    (tarball,) = packages.glob("*.tgz")
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run([shutil.which("npm"), "install", *options, tarball, *others], cwd=folder, check=True)
    return folder / "node_modules"


class Project:
    """A folder beside the installed npm packages. Its files have Windows' line ends."""

    def __init__(self, folder, language):
        self.folder, self._language = folder, language

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\r\n")
        return file

    def copy(self, suite, name, to=None):
        """Takes a program of one of the suites."""
        file = program_file(TESTS / suite / "programs", name, self._language)
        return self.write(to or file.name, file.read_text(encoding="utf-8"))


@pytest.fixture
def project(modules, language):
    return Project(Path(tempfile.mkdtemp(dir=modules.parent)), language)
