"""What the host does for each language: build and install generated packages, and start a program."""

import hashlib
import inspect
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.launch import NODE_ARGS, environment, node_command, python_command
from support.references import NEWEST
from support.tools import CACHE, TESTS, cached

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Package:
    """A built package. `plugin` is what it says about its provider, in the format of pulumi-plugin.json."""

    folder: Path
    name: str
    version: str
    plugin: dict


class Language:
    """One shared environment, in `workspace`, for all programs of one language on one SDK."""

    def __init__(self, sdk, workspace):
        self.sdk, self.workspace = sdk, workspace

    def pack(self, source):
        """Builds a generated package once for each content, and returns the folder."""
        files = sorted(path for path in source.rglob("*") if path.is_file())
        recipe = inspect.getsource(self.build) + (HERE / "transpile.js").read_text()
        digest = hashlib.sha256(recipe.encode())
        for path in files:
            digest.update(b"%s\0%s\0" % (bytes(path.relative_to(source)), path.read_bytes()))
        with cached(f"conformance-packages/{source.name}-{digest.hexdigest()[:12]}") as (folder, missing):
            if missing:
                shutil.copytree(source, folder)
                self.build(folder)
        return folder


class Python(Language):
    """The tests' own environment, with Ferrule and the newest official SDK. Packages go on the path."""

    runtime = "python"

    def build(self, folder):
        package = self._package(folder)
        metadata = folder / f"{package.name}-{package.version}.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {package.name}\nVersion: {package.version}\n"
        )

    def install(self, project):
        pass

    def packages(self, project):
        lines = (project / "requirements.txt").read_text().splitlines()
        return [self._package(Path(line)) for line in lines if os.path.isabs(line)]

    def command(self, project, entry, monitor, engine, settings, options):
        path = os.pathsep.join(str(package.folder) for package in self.packages(project))
        variables = environment(self.sdk) | ({"PYTHONPATH": path} if path else {})
        return python_command(project, entry, monitor, engine, settings, variables)

    def _package(self, folder):
        setup = (folder / "setup.py").read_text()
        (name,) = re.findall(r"^setup\(name='(.+)',$", setup, re.MULTILINE)
        (version,) = re.findall(r'^VERSION = "(.+)"$', setup, re.MULTILINE)
        (plugin,) = folder.glob("*/pulumi-plugin.json")
        return Package(folder, name, version, json.loads(plugin.read_text()))


class Node(Language):
    """The newest reference's packages and Ferrule, in a folder above the projects.

    Each SDK's own loader compiles the program, without a type check.
    """

    runtime = "nodejs"

    def __init__(self, sdk, workspace):
        super().__init__(sdk, workspace)
        modules = workspace / "node_modules"
        modules.mkdir()
        for name in ("@pulumi", "@types", "typescript"):
            (modules / name).symlink_to(NEWEST.node_modules / name)
        if sdk == "ferrule":
            # A copy, since behind a link it would find the official SDK of tests/node_modules.
            shutil.copytree(TESTS / "node_modules/ferrule", modules / "ferrule")
        self._variables = environment(sdk) | {
            "NODE_COMPILE_CACHE": str(CACHE / "node-bytecode"),
            "FERRULE_CACHE_DIR": str(workspace / "cache"),
            "PULUMI_NODEJS_TRANSPILE_ONLY": "true",
        }

    def build(self, folder):
        command = ["node", HERE / "transpile.js", NEWEST.node_modules / "typescript", folder]
        result = subprocess.run(command, env=self._variables, capture_output=True, text=True, check=False)
        if result.returncode:
            # The message travels in a gRPC status, which holds 8 kB.
            raise RuntimeError(f"the generated package doesn't compile:\n{result.stderr[:3000]}")

    def install(self, project):
        for package in self.packages(project):
            target = project / "node_modules" / package.name
            shutil.copytree(package.folder, target, ignore=shutil.ignore_patterns("*.ts"), dirs_exist_ok=True)

    def packages(self, project):
        found = {}
        for source in _manifest(project)["dependencies"].values():
            folder = Path(source.removeprefix("file:"))
            if folder.is_absolute():
                manifest = _manifest(folder)
                package = Package(folder, manifest["name"], manifest["version"], manifest["pulumi"])
                found |= {each.name: each for each in (*self.packages(folder), package)}
        return list(found.values())

    def command(self, project, entry, monitor, engine, settings, options):
        options = {"nodeargs": NODE_ARGS[self.sdk], **options}
        return node_command(project, entry, monitor, engine, settings, self._variables, options)


def _manifest(folder):
    return json.loads((folder / "package.json").read_text())


LANGUAGES = {"python": Python, "node": Node}
