"""Outputs of another stack."""

import pulumi
from lab import Thing, show
from pulumi import Output

reference = pulumi.StackReference("org/network/prod")
named = pulumi.StackReference("alias", stack_name="org/other/dev")
for name in ("region", "count", "subnets", "password", "absent"):
    show(name, reference.get_output(name))
Thing("user", region=named.require_output(Output.from_input("region")))


async def details():
    return [vars(await reference.get_output_details(name)) for name in ("region", "password")]


pulumi.export("details", details())


def read_again(subnets):
    subnets.append("c")
    return [subnets, reference.get_output("subnets"), reference.outputs["subnets"]]


show("copies", reference.get_output("subnets").apply(read_again).apply(Output.from_input))
