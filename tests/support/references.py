"""The newest and the oldest official SDKs, pinned in tests/reference and installed in the cache folder."""

import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property

from .tools import NEWEST_NODE, TESTS, cached, interpreter_folder


@dataclass(frozen=True)
class Reference:
    name: str
    #: The version of Node that it runs on, unless that is the one on PATH.
    node: str | None = None

    @cached_property
    def path(self):
        """PATH with this reference's Node."""
        first = [str(interpreter_folder("nodejs", self.node))] if self.node else []
        return os.pathsep.join([*first, os.environ["PATH"]])

    @cached_property
    def node_modules(self):
        """Holds `@pulumi/pulumi`, `typescript` and `@types/node`."""
        pins = [TESTS / "reference" / self.name / name for name in ("package.json", "package-lock.json")]
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in pins)).hexdigest()[:12]
        with cached(f"{self.name}-node-sdk-{digest}") as (folder, missing):
            if missing:
                folder.mkdir()
                for path in pins:
                    shutil.copy(path, folder)
                install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
                subprocess.run(install, cwd=folder, env=os.environ | {"PATH": self.path}, check=True)
        return folder / "node_modules"


NEWEST, OLDEST = Reference("newest", NEWEST_NODE), Reference("oldest")
