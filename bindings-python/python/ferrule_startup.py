"""Switches Ferrule on in the process in which the Pulumi CLI runs a program.

Python calls :func:`start` through ferrule.start, or before 3.15 through ferrule.pth. Every process in the
environment may import this module, so it is outside the package and loads nothing.
"""

import os
import sys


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
            return
        from ferrule._run.run import PROCESS

        if PROCESS.provides_pulumi:
            return
        problem = "another start-up file imported the official SDK first"
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
    if not _is_off():
        advice = "Repair the environment, or set FERRULE=off to run with the official SDK [not-on-ferrule]"
        os.write(2, f"error: Ferrule is installed, but can't start: {problem}\n{advice}\n".encode())
        os._exit(1)


def _is_off() -> bool:
    """Reads the switch without importing the package, which may be what is broken."""
    import runpy

    try:
        file = os.path.join(os.path.dirname(__file__), "ferrule", "_generated_switch.py")
        return runpy.run_path(file)["is_off"]()
    except OSError:
        return False
