"""Pulumi's own language hosts, for those who have them on PATH. No registry serves current ones."""

import shutil
from pathlib import Path

from .stack import Stack

#: By language, the stock host on PATH, or None.
ON_PATH = {"python": shutil.which("pulumi-language-python"), "node": shutil.which("pulumi-language-nodejs")}


def use_stock_hosts(stack: Stack) -> None:
    """Gives the stack the hosts of `ON_PATH`, in place of the tests' own."""
    for host in filter(None, ON_PATH.values()):
        link = stack.folder / "bin" / Path(host).name
        link.unlink(missing_ok=True)
        link.symlink_to(host)
