"""Type tokens and a resource's own description."""

import pulumi
from lab import Group, Thing
from pulumi import CustomResource


@pulumi.type_token("lab:index:Marked")
class Marked(CustomResource):
    pass


thing = Thing("thing")
pulumi.export("tokens", [pulumi.get_type_token(Marked), pulumi.get_type_token(Thing)])
pulumi.export("self", [thing.pulumi_resource_type, thing.pulumi_resource_name, thing._name, Group("g").id])
