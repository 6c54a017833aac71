"""Builds Ferrule's wheel, which has two native modules. maturin builds only one module per wheel.

So maturin builds two wheels, and the module of bindings-python/tools is copied into the main one. This file
is the project's PEP 517 backend. As a script it takes an output folder, and then options of `maturin build`.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import maturin
from maturin import build_sdist, get_requires_for_build_wheel, prepare_metadata_for_build_wheel  # noqa: F401

ROOT = Path(__file__).resolve().parent.parent


def merge(main: ZipFile, tools: ZipFile, merged: ZipFile) -> None:
    """Copies all of `main`, and the native module and bill of materials of `tools`."""
    record, tools_record = (it for it in main.namelist() + tools.namelist() if it.endswith("/RECORD"))
    rows = main.read(record).decode().splitlines()
    for row in tools.read(tools_record).decode().splitlines():
        name, _, hash_and_size = row.partition(",")
        if name.endswith((".so", ".pyd")) or "/sboms/" in name:
            entry, content = tools.getinfo(name), tools.read(name)
            folder = record.replace("RECORD", "sboms") if "/sboms/" in name else "ferrule"
            entry.filename = f"{folder}/{Path(name).name}"
            merged.writestr(entry, content)
            rows.append(f"{entry.filename},{hash_and_size}")
    for entry in main.infolist():
        merged.writestr(entry, "\n".join([*rows, ""]) if entry.filename == record else main.read(entry))


def build_with(builder: Callable[[str], object], out: Path) -> str:
    """Returns the wheel's file name. `builder` builds the current folder's project into a given folder."""
    os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
    (out := out.resolve()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for project in (ROOT / "bindings-python/tools", ROOT):
            os.chdir(project)
            builder(scratch)
        (main,), (tools,) = Path(scratch).glob("ferrule-*.whl"), Path(scratch).glob("ferrule_tools-*.whl")
        with ZipFile(main) as first, ZipFile(tools) as second, ZipFile(out / main.name, "w") as merged:
            merge(first, second, merged)
    return main.name


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    return build_with(partial(maturin.build_wheel, config_settings=config_settings), Path(wheel_directory))


if __name__ == "__main__":
    command = [sys.executable, "-m", "maturin", "build", *sys.argv[2:], "--out"]
    build_with(lambda folder: subprocess.run([*command, folder], check=True), Path(sys.argv[1]))
