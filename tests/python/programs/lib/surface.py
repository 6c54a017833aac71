"""Prints, as JSON, the public names of the modules on the command line, each with its parameters."""

import importlib
import inspect
import json
import sys
from typing import TypeVar

import ferrule


def spell(default):
    return "MISSING" if default is ferrule.MISSING else repr(default)


def parameters(value):
    try:
        found = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        [it.name, it.kind.name, "required" if it.default is it.empty else spell(it.default)] for it in found
    ]


def describe(name, value):
    is_own_class = inspect.isclass(value) and value.__module__.startswith(("pulumi", "ferrule"))
    yield name, parameters(value) if is_own_class or inspect.isroutine(value) else []
    for member in dir(value) if is_own_class else ():
        if not member.startswith("_"):
            yield f"{name}.{member}", parameters(getattr(value, member))


surface = {}
for module_name in sys.argv[1:]:
    try:
        module = importlib.import_module(module_name)
    except ImportError:
        continue
    surface[module_name] = []
    exported = vars(module).get("__all__", ())
    for name in dir(module):
        value = getattr(module, name, None)
        if isinstance(value, TypeVar):
            continue
        home = getattr(value, "__module__", None) or ""
        if not name.startswith("_") and (
            name in exported or home == module_name or module.__spec__.loader is None
        ):
            surface.update(describe(f"{module_name}.{name}", value))
print(json.dumps(surface))
