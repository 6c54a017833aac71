"""Switches Ferrule on in the process in which the Pulumi CLI runs a program.

Python calls :func:`start` through ferrule.start, or before 3.15 through ferrule.pth. Every process in the
environment may import this module, so it is outside the package and loads nothing.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_launcher(argv: list[str]) -> bool:
    """Whether this is the command line of the CLI's launcher. The flags show that even if it is renamed."""
    scripts = argv if argv[:1] == ["-m"] else argv[:1]  # A debugger is started as a module.
    by_name = any(word.endswith("pulumi-language-python-exec") for word in scripts)
    return by_name or {"--monitor", "--engine", "--project", "--stack", "--dry_run"} <= set(argv)


def start() -> None:
    """Imports Ferrule in the launcher, and exits if that fails: Python would print the error and go on."""
    if not is_launcher(sys.argv):
        return
    try:
        from ferrule._generated_switch import is_off

        if is_off():
            return _refuse_if_needed()
        from ferrule._run.run import PROCESS

        if PROCESS.provides_pulumi:
            return
        problem = "another start-up file imported the official SDK first"
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
    if _switch().get("is_off", bool)():
        return _refuse_if_needed()
    advice = "Repair the environment, or set FERRULE=off to run with the official SDK"
    _exit(f"Ferrule is installed, but can't start: {problem}\n{advice}")


def _exit(message: str) -> None:
    os.write(2, f"error: {message} [not-on-ferrule]\n".encode())
    os._exit(1)


def _refuse_if_needed() -> None:
    """Under FERRULE=off, exits if the project has a setting or a file that the official SDK would ignore."""
    import json
    from pathlib import Path

    switch, config = _switch(), json.loads(os.environ.get("PULUMI_CONFIG") or "{}") or {}
    keys = (f"ferrule:{name}" for name in switch["VITAL_SETTINGS"])
    needs = [key for key in keys if config.get(key, "").strip().lower() not in ("", "[]", "false")]
    flags = dict(zip(sys.argv, sys.argv[1:], strict=False))
    start = Path(flags.get("--root_directory") or flags.get("--pwd") or ".").absolute()
    root = next((it for it in (start, *start.parents) if any(it.glob("Pulumi.[jy]*"))), start)
    needs += [name for name in [switch["MOVES_FILE"]] if (root / name).exists()]
    if needs:
        _exit(f"{needs[0]} needs Ferrule, which FERRULE has switched off; unset that variable")


def _switch() -> dict[str, "Any"]:
    """Reads the switch without importing the package, which may be what is broken."""
    import runpy

    try:
        return runpy.run_path(os.path.join(os.path.dirname(__file__), "ferrule", "_generated_switch.py"))
    except OSError:
        return {}
