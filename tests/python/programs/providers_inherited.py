"""Providers handed down through components and custom parents."""

import pulumi
from lab import Group, Provider, Thing
from pulumi import CustomResource, ResourceOptions

lab, second, other = Provider("lab"), Provider("second"), Provider("other", "other")
top = Group("top", ResourceOptions(providers={"lab": lab, "other": other}))
middle = Group("middle", ResourceOptions(parent=top, provider=second))
parent = Thing("parent", ResourceOptions(parent=middle))
CustomResource("other:index:Thing", "other-child", {}, ResourceOptions(parent=parent))
Thing("custom-child", ResourceOptions(parent=Thing("custom", ResourceOptions(provider=lab))))
pulumi.export("found", [middle.get_provider("lab:index:Thing") is second, top.get_provider("no:such:Thing")])
pulumi.export("map", sorted(middle._providers))
