"""Imports that wait until the module is used. Provider packages load each of their services this way."""

from __future__ import annotations

import importlib.util
import sys
from types import ModuleType
from typing import Any


class _Unloaded(ModuleType):
    """Runs its code when asked for something that it lacks, so a scan of ``sys.modules`` loads nothing."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_load(self), name)

    def __dir__(self) -> list[str]:
        return dir(_load(self))


def _load(module: Any) -> Any:
    module.__class__ = ModuleType
    # A submodule that was imported meanwhile gives way to what the package binds to its name; a patch stays.
    patches = {k: v for k, v in vars(module).items() if k[:2] != "__" and not isinstance(v, ModuleType)}
    module.__spec__.loader.exec_module(module)
    vars(module).update(patches)
    return module


def lazy_import(fullname: str) -> ModuleType:
    """Returns the module ``fullname``, without running its code yet."""
    # Finding a module imports its parents, which may import it in turn.
    spec = None if fullname in sys.modules else importlib.util.find_spec(fullname)
    if fullname not in sys.modules:
        if spec is None:
            raise ModuleNotFoundError(f"No module named {fullname!r}", name=fullname)
        module = sys.modules[fullname] = importlib.util.module_from_spec(spec)
        module.__class__ = _Unloaded
    return sys.modules[fullname]
