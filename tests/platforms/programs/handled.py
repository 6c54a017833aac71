"""Takes an interrupt for a reason to stop early and succeed."""

import asyncio
import signal

import pulumi

interrupts = []
for name in ("SIGINT", "SIGBREAK"):
    if hasattr(signal, name):
        signal.signal(getattr(signal, name), lambda *_: interrupts.append(True))


async def until_interrupted():
    while not interrupts:
        await asyncio.sleep(0.02)


pulumi.CustomResource("lab:index:Thing", "first", {})
pulumi.export("value", until_interrupted())
