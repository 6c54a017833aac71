"""Virtual environments that take no time to make, since they link to the tests' own packages."""

import sysconfig
import venv
from pathlib import Path

PACKAGES = Path(sysconfig.get_path("purelib"))


def virtualenv(folder, *, without=()):
    """Makes one that lacks the files and folders whose names start with `without`. Returns its Python."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    for entry in PACKAGES.iterdir():
        if not entry.name.startswith(("__pycache__", *without)):
            (packages / entry.name).symlink_to(entry)
    return folder / "bin/python"


def official_only(folder):
    return virtualenv(folder, without=("ferrule", "pulumi-stubs"))


def never_started(folder):
    """Ferrule can be imported, as after `pip install --target`, but its `.pth` file doesn't run."""
    return virtualenv(folder, without=("ferrule.pth",))
