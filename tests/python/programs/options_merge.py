"""Merging keeps duplicates, and ignores what is unset."""

import pulumi
from lab import Provider, Thing
from pulumi import ResourceOptions

a, b, one, two = Thing("a"), Thing("b"), Provider("one"), Provider("two")
first = ResourceOptions(depends_on=a, protect=True, ignore_changes=["x"], providers=[one], version="1.0.0")
second = ResourceOptions(depends_on=[b], protect=False, ignore_changes=["x", "y"], providers={"lab": two})
Thing("merged", ResourceOptions.merge(first, second), x=1, y=2)
Thing("method", first.merge(None), x=1)
Thing("output", second.merge(ResourceOptions(depends_on=a.urn.apply(lambda _: [a]))), x=1, y=2)
pulumi.export("untouched", [first.ignore_changes, ResourceOptions.merge(None, None).depends_on])
