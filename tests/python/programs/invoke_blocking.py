"""Blocking invokes at the top, in a callback and in a coroutine."""

import pulumi
from lab import GetZoneResult, Thing
from pulumi import Output


def zone(name):
    return pulumi.runtime.invoke(
        "lab:index:getZone", {"zoneName": name, "rackCount": 2, "no": None}, typ=GetZoneResult
    ).value


async def inside():
    return zone("coroutine").zone_name


pulumi.export("top", repr(zone("top").rack_count))
pulumi.export("callback", Thing("a", n="x").n.apply(lambda n: zone(n).zone_name))
pulumi.export("coroutine", inside())
pulumi.export("many", [Output.from_input(f"z{i}").apply(zone).zone_name for i in range(20)])
pulumi.export("single", pulumi.runtime.invoke_single("lab:index:one", {"only": "v"}).value)
