"""The official SDKs that parity is with.

The newest are the tests' own. The oldest are pinned in tests/reference, and installed in the cache folder.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from .launch import language_of
from .tools import TESTS, cached


class Newest:
    name = "newest"
    calls_lacking = frozenset()
    node_modules = TESTS / "node_modules"

    def stage(self, program, env=None):
        return Path(program), env or {}


class Oldest:
    name = "oldest"
    #: Calls that Ferrule makes in every run, and that this Node SDK predates.
    calls_lacking = frozenset(["SignalAndWaitForShutdown"])
    _pins = TESTS / "reference/oldest"
    _staging = threading.Lock()

    @cached_property
    def node_modules(self):
        """Holds `@pulumi/pulumi`, `typescript` and `@types/node`."""
        with self._installed("node", "package.json", "package-lock.json") as (folder, missing):
            if missing:
                install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
                subprocess.run(install, cwd=folder, check=True)
        return folder / "node_modules"

    @cached_property
    def python_path(self):
        """The folders that must come before the tests' own packages."""
        with self._installed("python", "requirements.txt") as (folder, missing):
            if missing:
                install = ["install", "--quiet", "--no-deps", "--target", ".", "-r", "requirements.txt"]
                subprocess.run([sys.executable, "-m", "pip", *install], cwd=folder, check=True)
        return [str(folder)]

    def stage(self, program, env=None):
        """The path and the variables with which `program` has this reference as its official SDK.

        It is one of the tests' own programs, or a folder from `write_program`.
        """
        program, env = Path(program), env or {}
        with self._staging:
            if language_of(program) == "python":
                path = [*self.python_path, *filter(None, [env.get("PYTHONPATH")])]
                return program, env | {"PYTHONPATH": os.pathsep.join(path)}
            if program.is_relative_to(TESTS):
                # Node finds packages from where a file really is.
                suite = program.relative_to(TESTS).parts[0]
                if not (self._tree / suite).exists():
                    shutil.copytree(TESTS / suite, self._tree / suite, symlinks=True)
                program = self._tree / program.relative_to(TESTS)
            else:
                modules = (program if program.is_dir() else program.parent) / "node_modules"
                modules.unlink()
                modules.symlink_to(self._tree / "node_modules")
            return program, env

    @cached_property
    def _tree(self):
        """A folder whose node_modules is that of the tests, but for the official SDK."""
        build = TESTS.parent / ".build"
        build.mkdir(exist_ok=True)
        self._keep = tempfile.TemporaryDirectory(prefix=f"{self.name}-reference-", dir=build)
        ours, modules = TESTS / "node_modules", Path(self._keep.name, "node_modules")
        (modules / "@pulumi").mkdir(parents=True)
        shutil.copy(TESTS / "package.json", modules.parent)
        (modules / "@pulumi/pulumi").symlink_to(self.node_modules / "@pulumi/pulumi")
        for package in (ours / "ferrule", *(ours / "@pulumi").iterdir()):
            if package.name != "pulumi":
                shutil.copytree(package, modules / package.relative_to(ours), copy_function=os.link)
        for package in ours.iterdir():
            if not (modules / package.name).exists():
                (modules / package.name).symlink_to(package)
        return modules.parent

    @contextmanager
    def _installed(self, language, *pins):
        digest = hashlib.sha256(b"".join((self._pins / name).read_bytes() for name in pins))
        with cached(f"{self.name}-{language}-sdk-{digest.hexdigest()[:12]}") as (folder, missing):
            if missing:
                folder.mkdir()
                for name in pins:
                    shutil.copy(self._pins / name, folder)
            yield folder, missing


NEWEST, OLDEST = Newest(), Oldest()
REFERENCES = {reference.name: reference for reference in (NEWEST, OLDEST)}
#: What `pytest --reference` chose.
selected = NEWEST
