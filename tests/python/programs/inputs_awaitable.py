"""Coroutines, tasks and futures as inputs."""

import asyncio

from lab import Cluster, Thing


async def slow(value):
    await asyncio.sleep(0.02)
    return value


loop = asyncio.get_running_loop()
future = loop.create_future()
loop.call_later(0.02, future.set_result, {"n": slow(1)})
shared = asyncio.ensure_future(slow(Thing("source").urn))
Thing("a", coroutine=slow("c"), future=future, task=[shared], nothing=slow(None))
Thing("b", task=shared, thread=asyncio.to_thread(str.upper, "t"))
Cluster("typed", main_pool=slow({"pool_name": slow("p")}))
