"""Other names of Ferrule's modules and objects: the official SDK's, and those that stored states hold."""

from __future__ import annotations

from types import FunctionType
from typing import Any, TypeVar

VIEWS = {
    "pulumi.asset": "asset",
    "pulumi.errors": "errors",
    "pulumi.log": "log _api.log",
    "pulumi.config": "_api.config",
    "pulumi.output": "_api.output _values.cell",
    "pulumi.resource": "_api.resource _api.options _api.stack",
    "pulumi.resource_hooks": "_api.hooks",
    "pulumi.invoke": "_api.invoke",
    "pulumi.metadata": "_api.settings _api.invoke",
    "pulumi.stack_reference": "_api.builtin",
    "pulumi.stash": "_api.builtin",
    "pulumi._types": "_values.types _values.hints",
    "pulumi.deprecated": "_api.log _values.types",
    "pulumi.type_token": "_values.types",
    "pulumi._utils": "_api.lazy",
    "pulumi.dynamic": "dynamic",
    "pulumi.dynamic.dynamic": "dynamic _api.dynamic",
    "pulumi.dynamic.config": "dynamic",
    "pulumi.runtime": "runtime",
    "pulumi.runtime.config": "_api.config _api.internals",
    "pulumi.runtime.invoke": "_api.invoke",
    "pulumi.runtime.mocks": "_testing.mocks _api.settings _run.waiting",
    "pulumi.runtime.rpc": "_api.internals _api.registry",
    "pulumi.runtime.settings": "_api.settings _run.settings _api.internals _api.invoke",
    "pulumi.runtime.stack": "_api.stack _process.program _api.internals",
    "pulumi.runtime.sync_await": "_run.waiting _run.loop",
    # Packages import these without using them.
    "pulumi.runtime.proto": "",
    "pulumi.runtime.proto.resource_pb2": "",
}
"""Each module under ``pulumi``, with the modules of Ferrule that supply its names."""

# The official module that defines each name, where that isn't the first match in `VIEWS`.
_HOMES = {
    "pulumi.deprecated": "deprecated",
    "pulumi.metadata": "require_pulumi_version",
    "pulumi.stash": "Stash StashArgs",
    "pulumi.type_token": "type_token get_type_token",
    "pulumi.runtime._json": "to_json",
    "pulumi.runtime.config": "get_config get_config_env get_config_env_key get_config_secret_keys_env "
    "is_config_secret set_all_config set_config",
    "pulumi.runtime.invoke": "call call_single invoke invoke_async invoke_output invoke_output_single "
    "invoke_single",
    "pulumi.runtime.resource": "exists_resource",
    "pulumi.runtime.sync_await": "_sync_await",
    "pulumi.runtime.settings": "configure get_root_resource is_dry_run register_package reset_options",
    "pulumi.runtime.stack": "register_invoke_transform register_resource_transform register_stack_transform "
    "register_stack_transformation run",
}

_NOW_IN = {
    "_api": "builtin config decoding hooks internals invoke lazy options output "
    "registry resource settings stack",
    "_values": "cell hints types",
    "_testing": "mocks",
}
STORED_STATE_MODULES = {
    f"ferrule._{it}": f"ferrule.{layer}.{it}" for layer, names in _NOW_IN.items() for it in names.split()
}
"""Module names that pickled dynamic providers in users' states hold, and the modules that they mean."""


def export_all(module: dict[str, Any], *left_out: str) -> None:
    """Sets a module's ``__all__`` to its public names. Type checkers read them from its ``import x as x``."""
    module["__all__"] = sorted(name for name in module if not name.startswith("_") and name not in left_out)


def pickled_home(value: object) -> tuple[str, str] | None:
    """Returns the module and the name under which one of Ferrule's classes or functions is pickled.

    The official SDK loads the pickle, and any change to these names would be a diff in the stack.
    """
    module = getattr(value, "__module__", None) if isinstance(value, (type, FunctionType, TypeVar)) else None
    if not isinstance(module, str) or not module.startswith("ferrule."):
        return None
    name: str = getattr(value, "__qualname__", None) or value.__name__  # type: ignore[attr-defined]
    if "<" in name:
        return None
    if module == "ferrule._api.dynamic" and name == "Config":
        return "pulumi.dynamic.config", name
    homes = [view for view, names in _HOMES.items() if name in names.split()]
    homes += (view for view, sources in VIEWS.items() if module.removeprefix("ferrule.") in sources.split())
    if "." in name or isinstance(value, TypeVar) or not homes:
        homes = [stored for stored, now in STORED_STATE_MODULES.items() if now == module]
    return (homes[0], name) if homes else None
