"""In-process transformations, own ones first."""

import pulumi
from lab import Cluster, Group, Thing
from pulumi import ResourceOptions


def mark(label):
    def transformation(args):
        if args.type_ != "lab:index:Thing":
            return None
        props = {**args.props, "trail": [*args.props.get("trail", []), label]}
        return pulumi.ResourceTransformationResult(props, args.opts.merge(ResourceOptions(protect=True)))

    return transformation


def resize(args):
    args.props["node_count"] = 9


Thing("before")
pulumi.runtime.register_stack_transformation(mark("stack"))
group = Group("g", ResourceOptions(transformations=[mark("group")]))
Thing("child", ResourceOptions(parent=group, transformations=[mark("own")]))
Cluster("typed", ResourceOptions(transformations=[resize]))
