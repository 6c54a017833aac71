"""Aliases by URN and by part."""

import pulumi
from lab import Group, Thing
from pulumi import Alias, Output, ResourceOptions

old = Group("old")
Thing(
    "urn",
    ResourceOptions(
        aliases=["urn:pulumi:dev::project::lab:index:Thing::before", pulumi.create_urn("x", "a:b:C")]
    ),
)
Thing(
    "parts",
    ResourceOptions(
        aliases=[Alias(name="n"), Alias(type_="a:b:C", stack=Output.from_input("s"), project="p")]
    ),
)
parents = [old, old.urn, None, pulumi.ROOT_STACK_RESOURCE]
Thing("parents", ResourceOptions(parent=Group("new"), aliases=[Alias(parent=parent) for parent in parents]))
Thing("lifted", ResourceOptions(aliases=[Output.from_input(Alias(name="inside"))]))
