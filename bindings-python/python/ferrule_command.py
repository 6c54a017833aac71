"""The ``ferrule`` command. It is outside the package, whose import would take longer than most commands."""

import importlib.util
import signal
import sys
from importlib.machinery import PathFinder


def main() -> int:
    """Runs the command line, and returns the exit status."""
    package = importlib.util.find_spec("ferrule")
    spec = package and PathFinder.find_spec("ferrule._tools", package.submodule_search_locations)
    if not spec or not spec.loader:
        raise ModuleNotFoundError("Ferrule's native module is missing; install the package again")
    tools = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tools)
    # Python's own handler would wait for the native code to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status: int = tools.run_cli(sys.argv[1:], sys.executable)
    return status
