"""``python -m ferrule`` is the ``ferrule`` command."""

import sys

from ferrule_command import main

if __name__ == "__main__":
    sys.exit(main())
