"""Exports of every shape."""

import dataclasses

import pulumi
from lab import Group, ScalingArgs, Size, Thing


@dataclasses.dataclass
class Endpoint:
    host: object
    _hidden: int = 0


thing, group = Thing("thing", n=1), Group("group")
group.itself, group.member = group, thing
loop = {"name": "loop"}
loop["again"] = loop
pulumi.export("resources", [thing, group])
pulumi.export("object", Endpoint(thing.id))
pulumi.export("iterables", [(1, 2), range(2), {"only"}, (n for n in "ab"), {"k": 1}.keys()])
pulumi.export("lifted", thing.urn.apply(Endpoint))
pulumi.export("odd", {"cycle": loop, "none": None, "enum": Size.SMALL, "args": ScalingArgs(max_size=1)})
pulumi.export("none", None)
