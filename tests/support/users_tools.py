"""The package managers and checkers that users bring, pinned in tests/packages/tools."""

import hashlib
import shutil
import subprocess
import sys

from .tools import TESTS, cached

PINS = TESTS / "packages/tools"
#: Both Yarns call their command `yarn`, so each tool is found by its place.
_NODE_TOOLS = {
    "berry": "@yarnpkg/cli-dist/bin/yarn.js",
    "bun": "bun/bin/bun.exe",
    "pnpm": "pnpm/bin/pnpm.cjs",
    "pyright": "pyright/index.js",
    "yarn": "yarn/bin/yarn.js",
}


def tool(name):
    """The executable of `uv`, `poetry` or one of `_NODE_TOOLS`."""
    if name in _NODE_TOOLS:
        install = [["npm", "ci", "--no-audit", "--no-fund", "--loglevel=error"]]
        return (
            _installed("node", ["package.json", "package-lock.json"], install)
            / "node_modules"
            / _NODE_TOOLS[name]
        )
    install = [
        [sys.executable, "-m", "venv", "."],
        ["bin/pip", "install", "--quiet", "-r", "requirements.txt"],
    ]
    return _installed("python", ["requirements.txt"], install) / "bin" / name


def _installed(language, pins, commands):
    digest = hashlib.sha256(b"".join((PINS / name).read_bytes() for name in pins)).hexdigest()[:12]
    with cached(f"{language}-tools-{digest}") as (folder, missing):
        if missing:
            folder.mkdir()
            for name in pins:
                shutil.copy(PINS / name, folder)
            for command in commands:
                subprocess.run(command, cwd=folder, check=True)
    return folder
