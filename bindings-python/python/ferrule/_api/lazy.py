"""Lazy imports. Provider packages import each of their services, such as ``pulumi_aws.ec2``, this way.

A service imports hundreds of modules, of which a program uses a few. If the service is installed and has the
generated layout, each of those modules is imported lazily too.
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
# A module first run under a patch would keep the mock, so importing any of these ends lazy loading.
_PATCHERS = ("unittest.mock", "mock", "pytest")


class _LazyModule(ModuleType):
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles by name, as dill and cloudpickle do for a plain module."""
        return importlib.import_module, (self.__name__,)


class _Unloaded(_LazyModule):
    """A module that runs at the first missing attribute, so a scan of ``sys.modules`` loads nothing."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_load(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_load(self), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_load(self), name)

    def __dir__(self) -> list[str]:
        return dir(_load(self))


class _Service(_LazyModule):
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


class _Outputs(_LazyModule):
    """A service's ``outputs`` module. Every resource imports it, but needs it only for nested outputs."""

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
    """Runs the module once. Other threads wait for that, and its own code sees the partial module."""
    with _RUNNING:
        if outputs not in _STARTED:
            _STARTED.add(outputs)
            try:
                outputs.__spec__.loader.exec_module(outputs)
            except BaseException:
                _STARTED.remove(outputs)
                raise
            _set_class(outputs, ModuleType)
    return outputs


def _member(service: ModuleType, module: str) -> ModuleType:
    return importlib.import_module(f"{service.__name__}.{module}")


def _set_class(module: ModuleType, kind: type[ModuleType]) -> None:
    ModuleType.__setattr__(module, "__class__", kind)


def _is_installed(file: str) -> bool:
    """Dynamic providers pickle other modules with their content, which lazy loading would change."""
    return "site-packages" in file or file.startswith(sys.prefix + os.sep)


def _load(module: Any) -> Any:
    spec = module.__spec__
    can_wait = _is_installed(spec.origin or "") and not any(name in sys.modules for name in _PATCHERS)
    layout = read_layout(spec) if can_wait else None
    # Another thread may have loaded the module meanwhile.
    if type(module) is not _Unloaded:
        return module
    if layout is None:
        _set_class(module, ModuleType)
        spec.loader.exec_module(module)
    else:
        _LAYOUTS[module] = layout
        exec(compile(layout.rest, spec.origin, "exec"), vars(module))
        _set_class(module, _Service)
        if _BeforePatching not in sys.meta_path:
            sys.meta_path.insert(0, _BeforePatching)
    return module


def _complete(service: ModuleType) -> ModuleType:
    layout = _LAYOUTS[service]
    for name in (*layout.modules, *layout.homes):
        getattr(service, name)
    _set_class(service, ModuleType)
    return service


def load_fully(value: Any) -> None:
    """Turns a lazy module into a plain one, since picklers recognise a module by its exact type."""
    for kind, load in ((_Unloaded, _load), (_Service, _complete), (_Outputs, _run)):
        if type(value) is kind:
            load(value)


class _BeforePatching:
    """An import hook that finishes loading all services before a mocking library is imported."""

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
    _set_class(module, kind)
    return sys.modules.setdefault(fullname, module)


def lazy_import(fullname: str) -> ModuleType:
    """Returns the module ``fullname``, without running its code yet."""
    return _defer(fullname, _Unloaded)
