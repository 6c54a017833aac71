"""Transforms that the engine calls back."""

import asyncio

import pulumi
from lab import Group, Provider, Thing
from pulumi import Alias, Output, ResourceOptions


def label(args):
    options = args.opts.merge(ResourceOptions(ignore_changes=["label"], protect=True))
    return pulumi.ResourceTransformResult(
        {**args.props, "label": f"{args.type_}/{args.name}/{args.custom}"}, options
    )


async def nothing(args):
    await asyncio.sleep(0)


group = Group("g", ResourceOptions(transforms=[label]))
source = Thing("source")
options = ResourceOptions(
    parent=group,
    transforms=[nothing],
    depends_on=[source],
    provider=Provider("p"),
    aliases=[Alias(name="old")],
    custom_timeouts=pulumi.CustomTimeouts(create="1m"),
)
Thing("child", options, secret=Output.secret("s"), id_=source.id, nested={"n": [1]})
