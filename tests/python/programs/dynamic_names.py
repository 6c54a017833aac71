"""A provider that holds any public class or function names it where the official SDK defines it."""

import inspect

import pulumi
from keeper import keep

# One is native and two are exported by Ferrule alone. The official SDK has two functions of each other name.
APART = {
    "contains_unknowns",
    "MockMonitor",
    "serialize_provider",
    "get_root_directory",
    "require_pulumi_version",
}

for module in (pulumi, pulumi.runtime, pulumi.dynamic):
    for name in sorted(set(dir(module)) - APART):
        value = getattr(module, name) if name in getattr(module, "__all__", ()) else None
        if inspect.isfunction(value) or inspect.isclass(value):
            keep(f"{module.__name__}.{name}", value)
