"""Callbacks that return values, outputs and awaitables."""

import asyncio

from lab import Thing, show

a, b = Thing("a", n=1), Thing("b", n=2)


async def double(n):
    await asyncio.sleep(0)
    return n * 2


show("plain", a.n.apply(lambda n: f"{n}"))
show("output", a.n.apply(lambda _: b.n))
show("awaitable", a.n.apply(double))
show("none", a.n.apply(lambda _: None))
show("unknown", a.id.apply(len))
show("with_unknowns", a.id.apply(lambda v: type(v).__name__, run_with_unknowns=True))
Thing("nested", value=Thing("c", n=1).n.apply(lambda n: {"n": n, "other": b.id}))
