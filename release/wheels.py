"""Builds Ferrule's wheel, which has two native modules. maturin builds only one module per wheel.

So maturin builds two wheels, and the module of bindings-python/tools is copied into the main one. This file
is the project's PEP 517 backend. As a script it takes an output folder, and then options of `maturin build`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import maturin
from maturin import build_sdist, get_requires_for_build_wheel  # noqa: F401

ROOT = Path(__file__).resolve().parent.parent


def build_with(builder: Callable[[str], object], out: Path) -> str:
    """Returns the wheel's file name. `builder` builds the current folder's project into a given folder."""
    os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
    out = out.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        for project in (ROOT / "bindings-python/tools", ROOT):
            os.chdir(project)
            builder(scratch)
        (main,), (tools,) = Path(scratch).glob("ferrule-*.whl"), Path(scratch).glob("ferrule_tools-*.whl")
        merged = Path(scratch, "merged")
        with ZipFile(main) as first, ZipFile(tools) as second, ZipFile(merged, "w") as wheel:
            (module,) = (it for it in second.infolist() if it.filename.endswith((".so", ".pyd")))
            (record,) = (it for it in second.namelist() if it.endswith(".dist-info/RECORD"))
            (row,) = (it for it in second.read(record).decode().split() if it.startswith(module.filename))
            content, module.filename = second.read(module), f"ferrule/{Path(module.filename).name}"
            wheel.writestr(module, content)
            added = f"{module.filename},{row.partition(',')[2]}\n".encode()
            for entry in first.infolist():
                is_record = entry.filename.endswith(".dist-info/RECORD")
                wheel.writestr(entry, added + first.read(entry) if is_record else first.read(entry))
        out.mkdir(parents=True, exist_ok=True)
        shutil.move(merged, out / main.name)
    return main.name


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    return build_with(partial(maturin.build_wheel, config_settings=config_settings), Path(wheel_directory))


if __name__ == "__main__":
    command = [sys.executable, "-m", "maturin", "build", *sys.argv[2:], "--out"]
    build_with(lambda folder: subprocess.run([*command, folder], check=True), Path(sys.argv[1]))
