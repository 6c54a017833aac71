"""Starts a program for the ``ferrule`` command, as the stock language host's launcher would."""

from __future__ import annotations

import argparse
import os
import runpy
import sys
import traceback

from .._api import config, log, settings
from .._generated_constants import ALREADY_REPORTED
from .._run.loop import _ensure_event_loop
from .._run.position import INTERNAL_FOLDERS
from .._run.settings import Settings
from ..errors import RunError
from .program import run_in_stack


def main() -> int:
    """Runs the program that the command line names, and returns the exit status."""
    parser = argparse.ArgumentParser(prog="python -m ferrule._launch")
    for flag in ("monitor", "engine", "project", "stack", "organization", "root_directory", "pwd", "dry_run"):
        parser.add_argument(f"--{flag}")
    parser.add_argument("--parallel", type=int)
    parser.add_argument("program")
    flags = vars(parser.parse_args())
    program, folder = flags.pop("program"), flags.pop("pwd")
    flags["dry_run"] = flags["dry_run"] == "true"

    config.set_all_config(config.get_config_env(), config.get_config_secret_keys_env())
    settings.configure(Settings(**flags))
    os.chdir(folder or ".")
    sys.argv = [program]
    try:
        _ensure_event_loop().run_until_complete(
            run_in_stack(lambda: runpy.run_path(program, run_name="__main__"))
        )
    except RunError as error:
        log.error(str(error))
        return 1
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        own = (*INTERNAL_FOLDERS, "<frozen", runpy.__file__)
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(own)]
        log.error("The program stopped at this exception:\n" + "".join(report.format()))
        return ALREADY_REPORTED
    return 0
