"""The module that the ``ferrule`` command starts."""

import sys

from ._process.launcher import main

if __name__ == "__main__":
    sys.exit(main())
