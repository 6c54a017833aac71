"""The ``ferrule`` command."""

import signal
import sys

from ._tools import run_cli


def main() -> int:
    """Runs the command line, and returns the exit status."""
    # Python's own handler would wait for the native code to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_cli(sys.argv[1:], sys.executable)


if __name__ == "__main__":
    sys.exit(main())
