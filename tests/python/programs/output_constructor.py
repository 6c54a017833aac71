"""Outputs built by hand, and the private names that packages await."""

import asyncio

import pulumi
from lab import Thing, show
from pulumi import Output
from pulumi.runtime.sync_await import _sync_await

a = Thing("a", n=1)


async def value(it):
    return it


show("made", Output({a}, value("v"), value(True), value(True)))
show("hidden", Output(value(set()), value("v"), value(False)))


async def parts(o):
    return [await o._future, await o._is_known, await o._is_secret, len(await o._resources)]


pulumi.export("parts", _sync_await(asyncio.create_task(parts(a.n))))
pulumi.export("unknowns", [pulumi.contains_unknowns(v) for v in ([{"a": pulumi.UNKNOWN}], [1])])
