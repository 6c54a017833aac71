"""An asynchronous entry point."""

import asyncio

import pulumi
from lab import Thing


async def main():
    first = Thing("first", n=1)
    await asyncio.sleep(0.01)
    Thing("second", n=await first.n.future())
    return {"urn": first.urn}


pulumi.export("before", 1)
pulumi.run(main)
