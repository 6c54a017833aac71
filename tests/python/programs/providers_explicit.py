"""Explicit providers, and one of the wrong package."""

import pulumi
from lab import Provider, Thing
from pulumi import CustomResource, ResourceOptions

lab, other = Provider("lab"), Provider("other", "other")
Thing("explicit", ResourceOptions(provider=lab))
Thing("wrong-package", ResourceOptions(provider=other))
Thing("from-list", ResourceOptions(providers=[other, lab]))
CustomResource("two:parts", "short-token", {}, ResourceOptions(provider=lab))
pulumi.export("package", lab.package)
