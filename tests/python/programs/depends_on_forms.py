"""Every way to write a dependency."""

import asyncio

from lab import Thing
from pulumi import Output, ResourceOptions

a, b, c = Thing("a"), Thing("b"), Thing("c")


async def later():
    return [b]


Thing("single", ResourceOptions(depends_on=a))
Thing("tuple", ResourceOptions(depends_on=(a, b, a)))
Thing("in-list", ResourceOptions(depends_on=[c.urn.apply(lambda _: a)]))
Thing("output", ResourceOptions(depends_on=Output.from_input([a, b])))
Thing("awaitable", ResourceOptions(depends_on=asyncio.ensure_future(later())))
Thing("bare-output", ResourceOptions(depends_on=[c.urn.apply(lambda _: None)]))
