"""Projects with one version of TypeScript, with or without ts-node. See tests/node/toolchains."""

import hashlib
import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

from .launch import write_program
from .tools import TESTS, cached

PINS = TESTS / "node/toolchains"
MODULES = TESTS / "node_modules"
#: The least that the compiler has to read, which is most of a run's cost.
SMALL = {"strict": True, "types": [], "lib": ["es2020"], "skipLibCheck": True}
MODULE = {"package.json": '{"type": "module"}'}


@cache
def pinned() -> Path:
    files = [PINS / "package.json", PINS / "package-lock.json"]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    with cached(f"typescript-{digest}") as (folder, missing):
        if missing:
            folder.mkdir()
            for file in files:
                shutil.copy(file, folder)
            quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run(["npm", "ci", "--legacy-peer-deps", *quiet], cwd=folder, check=True)
    return folder / "node_modules"


def tsconfig(ts_node: dict | None = None, **options: object) -> dict[str, str]:
    return {"tsconfig.json": json.dumps({"compilerOptions": SMALL | options, "ts-node": ts_node or {}})}


class Toolchains:
    """Writes programs whose node_modules has a toolchain such as `5.9`, `6 with ts-node` or `7`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def write(self, folder: Path, toolchain: str, files: dict[str, str]) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "node_modules").unlink(missing_ok=True)
        (folder / "node_modules").symlink_to(self._modules(toolchain))
        return write_program(folder, {"package.json": "{}"} | files)

    def _modules(self, toolchain: str) -> Path:
        modules = self._root / toolchain.replace(" ", "-") / "node_modules"
        if modules.exists():
            return modules
        version, _, extra = toolchain.partition(" with ")
        links = {package.name: package for package in MODULES.iterdir() if package.name != "@pulumi"}
        if version != "5.9":
            links["typescript"] = pinned() / f"typescript-{version}"
        if extra:
            links[extra.split("/")[0]] = pinned() / extra.split("/")[0]
        # The official launcher looks for its compiler from where it really is, so it is a copy.
        official = MODULES / "@pulumi/pulumi"
        skipped = shutil.ignore_patterns("node_modules", "vendor", "*.map")
        shutil.copytree(official, modules / "@pulumi/pulumi", ignore=skipped)
        for name in ("node_modules", "vendor/typescript@3.8.3"):
            links[f"@pulumi/pulumi/{name}"] = official / name
        bundled = "vendor/ts-node@7.0.1"
        shutil.copytree(official / bundled, modules / "@pulumi/pulumi" / bundled)
        for name, target in links.items():
            (modules / name).symlink_to(target)
        return modules
