"""Hand-written, empty and deprecated getters."""

import warnings

import pulumi
from lab import Thing
from pulumi import CustomResource


@pulumi.input_type
class Args:
    def __init__(self, old_name, loud_name, bare_name):
        pulumi.set(self, "old_name", old_name)
        pulumi.set(self, "loud_name", loud_name)
        self.bare_name = bare_name
        self.helper = "not a property"

    @property
    @pulumi.getter(name="oldName")
    @pulumi.deprecated("use another")
    def old_name(self) -> str:
        return pulumi.get(self, "old_name")

    @property
    @pulumi.getter(name="loudName")
    def loud_name(self) -> str:
        return pulumi.get(self, "loud_name").upper()

    @property
    @pulumi.getter(name="bareName")
    def bare_name(self) -> str: ...
    @bare_name.setter
    def bare_name(self, value): ...


with warnings.catch_warnings(record=True) as caught:
    args = Args("o", "l", "b")
    pulumi.export("read", [args.old_name, args.bare_name, len(caught)])
Thing("nested", args=args)
CustomResource("lab:index:Thing", "top", args)
