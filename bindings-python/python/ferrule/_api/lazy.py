"""Imports that wait until the module is used. Provider packages load each of their services this way.

A service is a package that imports hundreds of modules, of which a program names a few. Where it is installed
and its layout is the generator's, each of those modules waits too.
"""

from __future__ import annotations

import importlib.util
import os
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from .layout import Layout, read_layout

_namespace: Callable[[ModuleType], dict[str, Any]] = vars(ModuleType)["__dict__"].__get__
_LAYOUTS: WeakKeyDictionary[ModuleType, Layout] = WeakKeyDictionary()
_STARTED: WeakSet[ModuleType] = WeakSet()
_RUNNING = threading.RLock()
# A module that first ran under a patch would keep the mock, so nothing waits once one of these is imported.
_PATCHERS = ("unittest.mock", "mock", "pytest")


class _Waiting(ModuleType):
    def __reduce__(self) -> tuple[Any, ...]:
        """For dill and cloudpickle, which write a plain module by its name too."""
        return importlib.import_module, (self.__name__,)


class _Unloaded(_Waiting):
    """Runs its code when asked for something that it lacks, so a scan of ``sys.modules`` loads nothing."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_open(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_open(self), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_open(self), name)

    def __dir__(self) -> list[str]:
        return dir(_open(self))


class _Service(_Waiting):
    """A generated package, which imports each of its modules when one of that module's names is read."""

    def __getattr__(self, name: str) -> Any:
        layout = _LAYOUTS[self]
        if name in layout.homes:
            value = getattr(_member(self, layout.homes[name]), name)
        elif name in layout.modules:
            value = _defer(f"{self.__name__}.{name}", _Outputs) if name == "outputs" else _member(self, name)
        else:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}", name=name, obj=self)
        return _namespace(self).setdefault(name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        layout = _LAYOUTS[self]
        is_imported = value is sys.modules.get(f"{self.__name__}.{name}", self)
        # Importing `get_vpc.py` binds it in its package, where that name belongs to its function.
        if not (is_imported and name in layout.homes):
            ModuleType.__setattr__(self, name, value)
        if is_imported:
            # The package gets the module's names at once, before anything can patch the module.
            for export in _namespace(value).get("__all__", ()):
                if layout.homes.get(export) == name:
                    _namespace(self).setdefault(export, getattr(value, export))

    def __delattr__(self, name: str) -> None:
        delattr(_complete(self), name)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """What ``dir``, ``vars`` and ``import *`` read."""
        return vars(_complete(self))


class _Outputs(_Waiting):
    """A service's output classes. Each resource imports them, and needs them only to read a nested output."""

    def __getattr__(self, name: str) -> Any:
        return ModuleType.__getattribute__(_run(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        ModuleType.__setattr__(_run(self), name, value)

    def __delattr__(self, name: str) -> None:
        ModuleType.__delattr__(_run(self), name)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return _namespace(_run(self))


def _run(outputs: Any) -> Any:
    """Another thread waits until the module is whole. Its own code sees it as it stands."""
    with _RUNNING:
        if outputs not in _STARTED:
            _STARTED.add(outputs)
            try:
                outputs.__spec__.loader.exec_module(outputs)
            except BaseException:
                _STARTED.remove(outputs)
                raise
            _become(outputs, ModuleType)
    return outputs


def _member(service: ModuleType, module: str) -> ModuleType:
    return importlib.import_module(f"{service.__name__}.{module}")


def _become(module: ModuleType, kind: type[ModuleType]) -> None:
    ModuleType.__setattr__(module, "__class__", kind)


def _is_installed(file: str) -> bool:
    """Any other module is pickled into a dynamic provider with its content, which shows when it was run."""
    return "site-packages" in file or file.startswith(sys.prefix + os.sep)


def _open(module: Any) -> Any:
    spec = module.__spec__
    can_wait = _is_installed(spec.origin or "") and not any(name in sys.modules for name in _PATCHERS)
    layout = read_layout(spec) if can_wait else None
    # Another thread may have been here meanwhile.
    if type(module) is not _Unloaded:
        return module
    if layout is None:
        _become(module, ModuleType)
        spec.loader.exec_module(module)
    else:
        _LAYOUTS[module] = layout
        exec(compile(layout.rest, spec.origin, "exec"), vars(module))
        _become(module, _Service)
        if _BeforePatching not in sys.meta_path:
            sys.meta_path.insert(0, _BeforePatching)
    return module


def _complete(service: ModuleType) -> ModuleType:
    layout = _LAYOUTS[service]
    for name in (*layout.modules, *layout.homes):
        getattr(service, name)
    _become(service, ModuleType)
    return service


def load_fully(value: Any) -> None:
    """Makes ``value`` a plain module if it is one that waits. Picklers know a module by its exact type."""
    for kind, load in ((_Unloaded, _open), (_Service, _complete), (_Outputs, _run)):
        if type(value) is kind:
            load(value)


class _BeforePatching:
    """An import hook that loads the open services whole before a library for patching is imported."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name in _PATCHERS:
            for service in list(_LAYOUTS):
                load_fully(service)
                load_fully(_namespace(service).get("outputs"))


def _defer(fullname: str, kind: type[ModuleType]) -> ModuleType:
    # Finding a module imports its parents, which may import it in turn.
    spec = None if fullname in sys.modules else importlib.util.find_spec(fullname)
    if fullname in sys.modules:
        return sys.modules[fullname]
    if spec is None:
        raise ModuleNotFoundError(f"No module named {fullname!r}", name=fullname)
    module = importlib.util.module_from_spec(spec)
    _become(module, kind)
    return sys.modules.setdefault(fullname, module)


def lazy_import(fullname: str) -> ModuleType:
    """Returns the module ``fullname``, without running its code yet."""
    return _defer(fullname, _Unloaded)
