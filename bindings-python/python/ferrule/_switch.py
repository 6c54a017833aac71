"""Makes ``import pulumi`` give Ferrule, in this process only.

The modules under ``pulumi`` are views: they carry the official names, and hold Ferrule's objects.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import urllib
from collections.abc import Iterator
from functools import partial
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, NoReturn

# Each module under `pulumi`, and the modules of ours in which its names are found. Where the official SDK
# defines a name comes before any other place that shows it, because a dynamic provider's pickle says which.
_VIEWS = {
    "pulumi.asset": "asset",
    "pulumi.errors": "errors",
    "pulumi.log": "log",
    "pulumi.config": "_config",
    "pulumi.output": "_output _cell",
    "pulumi.resource": "_resource _options _stack",
    "pulumi.resource_hooks": "_hooks",
    "pulumi.invoke": "_invoke",
    "pulumi.metadata": "_settings _invoke",
    "pulumi.stack_reference": "_builtin",
    "pulumi.stash": "_builtin",
    "pulumi.deprecated": "_types",
    "pulumi.type_token": "_types",
    "pulumi._types": "_types _hints",
    "pulumi._utils": "_lazy",
    "pulumi.dynamic": "dynamic",
    "pulumi.dynamic.dynamic": "dynamic",
    "pulumi.dynamic.config": "dynamic",
    "pulumi.runtime": "runtime",
    "pulumi.runtime.config": "_config _internals",
    "pulumi.runtime.invoke": "_invoke",
    "pulumi.runtime.mocks": "_mocks",
    "pulumi.runtime.rpc": "_internals _registry",
    "pulumi.runtime.settings": "_settings _internals _invoke",
    "pulumi.runtime.stack": "_stack _run _internals",
    "pulumi.runtime.sync_await": "_loop",
    # Packages import these without using them.
    "pulumi.runtime.proto": "",
    "pulumi.runtime.proto.resource_pb2": "",
}

# Where the official SDK defines the names that the first view of their module doesn't.
_HOMES = {
    "pulumi.dynamic.dynamic": "CheckFailure CheckResult ConfigureRequest CreateResult DiffResult ReadResult "
    "Resource ResourceProvider UpdateResult",
    "pulumi.dynamic.config": "Config",
    "pulumi.runtime.settings": "is_dry_run get_root_resource",
    "pulumi.runtime.config": "get_config set_config is_config_secret",
    "pulumi.runtime.invoke": "invoke invoke_async invoke_output call",
    "pulumi._types": "get set getter property input_type output_type",
}

_WAY_BACK = "Set FERRULE=off to run with the official SDK."


def is_off() -> bool:
    """Whether the user has asked for the official SDK."""
    return os.environ.get("FERRULE", "").strip().lower() in ("off", "0", "false", "no")


def _names_in(view: str) -> list[str]:
    names = (name for source in _sources(view) for name in getattr(source, "__all__", vars(source)))
    return [name for name in names if not name.startswith("_")]


def _look_up(view: ModuleType, name: str) -> Any:
    if name == "__all__":
        return _names_in(view.__name__)
    for source in () if name.startswith("__") else _sources(view.__name__):
        if name in vars(source):
            return vars(view).setdefault(name, vars(source)[name])
    # Editors offer any module that imports a name as a place to import it from, and programs accept.
    root = vars(sys.modules["pulumi"])
    if name in root["__all__"] and _VIEWS.get(view.__name__):
        return root[name]
    raise AttributeError(f"Ferrule has no {view.__name__}.{name}. {_WAY_BACK}")


def _sources(view: str) -> list[ModuleType]:
    return [importlib.import_module(f"ferrule.{name}") for name in _VIEWS.get(view, "").split()]


class _Unsupported:
    """Is asked only for the modules under ``pulumi`` that have no view."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name.startswith("pulumi."):
            raise ImportError(f"Ferrule doesn't support {name}. {_WAY_BACK}", name=name)


def turn_on(package: dict[str, Any]) -> None:
    """Points ``pulumi`` at ``package``, Ferrule's namespace, or with ``FERRULE=off`` the other way round."""
    if is_off():
        package["__getattr__"] = _official
        sys.meta_path.insert(0, _OfficialSubmodules)  # type: ignore[arg-type]
        return
    package["__getattr__"] = _submodule
    if "pulumi" in sys.modules:
        return
    root = _add_view(
        "pulumi", {name: package[name] for name in package["__all__"] if name not in _SUBMODULES}
    )
    for name in _VIEWS:
        parent, _, leaf = name.rpartition(".")
        source = package.get(leaf) if name == "pulumi.runtime" else None
        view = _add_view(name, {it: vars(source)[it] for it in source.__all__} if source else {})
        vars(sys.modules[parent]).setdefault(leaf, view)
    vars(root)["__all__"] = [*(name for name in package["__all__"] if name not in _ADDITIONS), "dynamic"]
    sys.meta_path.insert(0, _Unsupported)  # type: ignore[arg-type]
    vars(urllib).setdefault("__getattr__", _urllib_submodule)


def _urllib_submodule(name: str) -> ModuleType:
    """The official SDK's imports load these, so programs get by with a bare ``import urllib``."""
    if name not in ("error", "parse", "request", "response"):
        raise AttributeError(f"module 'urllib' has no attribute {name!r}")
    return importlib.import_module(f"urllib.{name}")


_SUBMODULES = ("asset", "log", "runtime")
_ADDITIONS = ("DescendantOptions", "asset", "log", "path")


def _add_view(name: str, contents: dict[str, Any]) -> ModuleType:
    view = sys.modules[name] = ModuleType(name)
    spec = ModuleSpec(name, None, is_package=True)
    vars(view).update(contents, __spec__=spec, __path__=[], __package__=name)
    vars(view).update(__getattr__=partial(_look_up, view), __dir__=lambda: [*{*vars(view), *_names_in(name)}])
    return view


def _missing(name: str) -> NoReturn:
    raise AttributeError(f"module 'ferrule' has no attribute {name!r}")


def _submodule(name: str) -> Any:
    return importlib.import_module(f"ferrule.{name}") if name in ("dynamic", "testing") else _missing(name)


def _official(name: str) -> Any:
    if name.startswith("_") or name == "testing":
        _missing(name)
    return dict if name == "DescendantOptions" else getattr(importlib.import_module("pulumi"), name)


class _OfficialSubmodules:
    """With ``FERRULE=off``, ``ferrule.runtime`` and its kin are the official modules."""

    @classmethod
    def find_spec(cls, name: str, *_: object) -> ModuleSpec | None:
        shared = name.startswith("ferrule.") and name[8:] in (*_SUBMODULES, "dynamic", "errors")
        return ModuleSpec(name, cls) if shared else None  # type: ignore[arg-type]

    @staticmethod
    def create_module(_: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(module.__name__.replace("ferrule", "pulumi"))


def require_answering() -> None:
    """Stops a process in which the official SDK would register resources too."""
    if is_off():
        raise RuntimeError("This needs Ferrule, which FERRULE=off has switched off. Unset that variable.")
    if _Unsupported not in sys.meta_path:  # type: ignore[comparison-overlap]
        raise RuntimeError(
            "The official Pulumi SDK was imported before Ferrule, and each would register only some of the "
            "resources. Put `import ferrule` before any import of pulumi or a provider package "
            f"(under pytest, at the top of conftest.py). {_WAY_BACK}"
        )


@contextlib.contextmanager
def official_names() -> Iterator[None]:
    """Has our classes and functions claim the official modules, where a pickle will look for them."""
    homes = {
        getattr(sys.modules[view], name): view for view, names in _HOMES.items() for name in names.split()
    }
    for view in _VIEWS:
        for source in _sources(view):
            for value in vars(source).values():
                if isinstance(value, (type, FunctionType)) and value.__module__ == source.__name__:
                    homes.setdefault(value, view)
    originals = {value: value.__module__ for value in homes}
    try:
        for value, view in homes.items():
            value.__module__ = view
        yield
    finally:
        for value, module in originals.items():
            value.__module__ = module
