"""Pulumi's own language hosts, for those who have them on PATH. No registry serves current ones."""

import shutil

from .stack import Stack

#: By language, the stock host on PATH, or None.
ON_PATH = {"python": shutil.which("pulumi-language-python"), "node": shutil.which("pulumi-language-nodejs")}


def use_stock_hosts(stack: Stack) -> None:
    """Puts `pulumi` on the stack's PATH, with the hosts of `ON_PATH` in place of the tests' own."""
    folder = stack.folder / "bin"
    executables = {
        "pulumi": stack.engine.cli,
        "pulumi-language-python": ON_PATH["python"],
        "pulumi-language-nodejs": ON_PATH["node"],
    }
    for name, target in executables.items():
        if target:
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(target)
