"""Makes ``import pulumi`` give Ferrule, in this process only.

Each module under ``pulumi`` is a "view": a module with the official name that holds Ferrule's objects.
"""

from __future__ import annotations

import importlib
import os
import sys
import urllib
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NoReturn

from .. import _reference
from .._generated_constants import OWN_OPTIONS
from .._generated_switch import is_off
from .._names import STORED_STATE_MODULES, VIEWS, export_all
from .._native import coded

_SUBMODULES = ("asset", "log", "runtime")
_ADDITIONS = ("DescendantOptions", "asset", "is_active", "lifecycle", "log", "path", "require")
# These come from the official package: the Automation API, and the modules with which it talks to the CLI.
# Its imports for running a program get Ferrule's views.
_OFFICIAL_MODULES = (
    "pulumi.automation",
    "pulumi._version",
    "pulumi.runtime._grpc_settings",
    "pulumi.runtime.proto.",
)


def _names_in(view: str) -> list[str]:
    names = (name for source in _sources(view) for name in getattr(source, "__all__", vars(source)))
    return [name for name in names if not name.startswith("_")]


def _look_up(view: ModuleType, name: str) -> Any:
    if name == "__all__":
        return _names_in(view.__name__)
    if name == "__file__":
        return _file_of(view.__name__)
    if name.startswith("__"):
        raise AttributeError(f"module {view.__name__!r} has no attribute {name!r}")
    if (view.__name__, name) == ("pulumi", "automation"):
        return importlib.import_module("pulumi.automation")
    if (view.__name__, name) == ("pulumi.runtime.proto", "LanguageRuntimeServicer"):
        return importlib.import_module("pulumi.runtime.proto.language_pb2_grpc").LanguageRuntimeServicer
    for source in _sources(view.__name__):
        if name in vars(source):
            return vars(view).setdefault(name, vars(source)[name])
    # Editors suggest importing a name from any module that itself imports it, so programs do that.
    root = vars(sys.modules["pulumi"])
    if name in root["__all__"] and VIEWS.get(view.__name__):
        return root[name]
    raise AttributeError(_reference.unsupported(f"`{view.__name__}.{name}`"))


def _file_of(view: str) -> str:
    """The official module's file, since programs look for files beside it. Otherwise Ferrule's own."""
    if official := _reference.folder():
        stem = os.path.join(official, *view.split(".")[1:])
        return os.path.join(stem, "__init__.py") if os.path.isdir(stem) else f"{stem}.py"
    return sys.modules["ferrule"].__file__ or ""


def _sources(view: str) -> list[ModuleType]:
    return [importlib.import_module(f"ferrule.{name}") for name in VIEWS.get(view, "").split()]


class _WithoutView:
    """Finds, or refuses, the modules under ``pulumi`` that have no view."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith("pulumi."):
            return None
        if not name.startswith(_OFFICIAL_MODULES):
            raise ImportError(_reference.unsupported(f"`{name}`"), name=name)
        if not (official := _reference.folder()):
            problem = f"{name} is part of the official SDK; install the package pulumi"
            raise ImportError(coded("unsupported", problem), name=name)
        spec = PathFinder.find_spec(name, [os.path.join(official, *name.split(".")[1:-1])])
        if spec is None:
            raise ImportError(_reference.unsupported(f"`{name}`"), name=name)
        return spec


class _Aliases:
    """Imports modules under other names."""

    def __init__(self, modules: dict[str, str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._modules else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self._modules[module.__name__])


def turn_on(package: dict[str, Any]) -> None:
    """Points ``pulumi`` at ``package``, Ferrule's namespace, or with ``FERRULE=off`` the other way round."""
    sys.meta_path.append(_Aliases(STORED_STATE_MODULES))
    if is_off():
        package["__getattr__"] = _official
        shared = (*_SUBMODULES, "dynamic", "errors")
        sys.meta_path.insert(0, _Aliases({f"ferrule.{name}": f"pulumi.{name}" for name in shared}))
        _guard_official_options()
        return
    package["__getattr__"] = _submodule
    export_all(package, "TYPE_CHECKING", "errors")
    if "pulumi" in sys.modules:
        _guard_official_options()
        _refuse_own_options(package["ResourceOptions"])
        return
    from .._run.run import PROCESS

    PROCESS.provides_pulumi = True
    root = _add_view("pulumi", {it: package[it] for it in package["__all__"] if it not in _SUBMODULES})
    for name in VIEWS:
        parent, _, leaf = name.rpartition(".")
        source = package.get(leaf) if name == "pulumi.runtime" else None
        view = _add_view(name, {it: vars(source)[it] for it in source.__all__} if source else {})
        vars(sys.modules[parent]).setdefault(leaf, view)
    vars(root)["__all__"] = [*(name for name in package["__all__"] if name not in _ADDITIONS), "dynamic"]
    sys.meta_path.insert(0, _WithoutView)
    vars(urllib).setdefault("__getattr__", _urllib_submodule)


def _urllib_submodule(name: str) -> ModuleType:
    """The official SDK imports these submodules, so programs may use them after only ``import urllib``."""
    if name not in ("error", "parse", "request", "response"):
        raise AttributeError(f"module 'urllib' has no attribute {name!r}")
    return importlib.import_module(f"urllib.{name}")


def _add_view(name: str, contents: dict[str, Any]) -> ModuleType:
    view = sys.modules[name] = ModuleType(name)
    spec = ModuleSpec(name, None, is_package=True)
    vars(view).update(contents, __spec__=spec, __path__=[], __package__=name)
    vars(view).update(__getattr__=partial(_look_up, view), __dir__=lambda: [*{*vars(view), *_names_in(name)}])
    return view


def _missing(name: str) -> NoReturn:
    raise AttributeError(f"module 'ferrule' has no attribute {name!r}")


def _submodule(name: str) -> Any:
    if name in ("dynamic", "testing"):
        return importlib.import_module(f"ferrule.{name}")
    return importlib.import_module("pulumi.automation") if name == "automation" else _missing(name)


def _official(name: str) -> Any:
    if name == "__all__":
        names = vars(importlib.import_module("pulumi")).items()
        return [*_ADDITIONS, "runtime", *(n for n, it in names if n[0] != "_" and type(it) is not ModuleType)]
    if name.startswith("_") or name == "testing":
        _missing(name)
    if name == "lifecycle":
        return _refuse_rules
    official = importlib.import_module("pulumi")
    _guard_official_options()
    return dict if name == "DescendantOptions" else getattr(official, name)


def _guard_official_options() -> None:
    options = getattr(sys.modules.get("pulumi"), "ResourceOptions", None)
    if isinstance(options, type):
        _refuse_own_options(options)


def _refuse_own_options(options: type) -> None:
    """Makes it an error to set an option that only Ferrule has, where the official SDK would drop it."""
    options.__setattr__ = _set_official_option  # type: ignore[assignment]


def _set_official_option(options: object, name: str, value: object) -> None:
    if name in OWN_OPTIONS and value is not None:
        problem = (
            f"The option {name} needs Ferrule, but the official SDK runs this process. That is so in a "
            "component package, under FERRULE=off, and wherever pulumi is imported before ferrule. For a "
            "package's resources, set `descendants` in the program that uses the package"
        )
        raise RuntimeError(coded("not-on-ferrule", problem))
    object.__setattr__(options, name, value)


def _refuse_rules(*_: object, **__: object) -> NoReturn:
    """Raises ``SystemExit``, which ``except Exception`` can't catch, so nothing deploys without its rules."""
    problem = "error: ferrule.lifecycle needs Ferrule, which FERRULE has switched off; unset it"
    raise SystemExit(coded("not-on-ferrule", problem))
