"""What there is to install: the files of `make dist`, a source distribution and a git repository."""

import os
import shutil
import subprocess
import sys

import pytest
from support import Engine
from support.tools import TESTS

ROOT = TESTS.parent
PACKAGES = ROOT / os.environ.get("FERRULE_TEST_PACKAGES", "dist")


def only(folder, pattern):
    found = list(folder.glob(pattern))
    assert len(found) == 1, f"expected one {pattern} in {folder}: run `make dist`"
    return str(found[0])


@pytest.fixture(scope="session")
def engine():
    return Engine.current()


@pytest.fixture(scope="session")
def wheel():
    return only(PACKAGES, "*.whl")


@pytest.fixture(scope="session")
def tarball():
    return only(PACKAGES, "*.tgz")


@pytest.fixture(scope="session")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    subprocess.run([sys.executable, "-m", "maturin", "sdist", "--out", folder], cwd=ROOT, check=True)
    return only(folder, "*.tar.gz")


@pytest.fixture(scope="session")
def git(tmp_path_factory):
    """The URL of a repository with the work tree's files, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    settings = ["-c", "user.name=tests", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        subprocess.run(["git", *settings, *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return f"git+{folder.as_uri()}"


@pytest.fixture(autouse=True)
def quick_builds(monkeypatch):
    """Builds from source are unoptimised, and reuse the checkout's compiled dependencies."""
    monkeypatch.setenv("CARGO_TARGET_DIR", os.environ.get("CARGO_TARGET_DIR", str(ROOT / "target")))
    monkeypatch.setenv("MATURIN_PEP517_ARGS", "--profile dev --compression-method stored")
    monkeypatch.setenv("PROFILE", "dev")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
