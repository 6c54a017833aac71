"""Twenty steps that each need a wake-up, from inside a blocking call too."""

import asyncio

import pulumi

loop = asyncio.get_running_loop()
print(type(loop).__name__)
# Only the core's own wake-up may move the run on, never a periodic look.
call_later = loop.call_later
loop.call_later = lambda delay, *rest, **named: call_later(delay + 3600 * (delay > 0.1), *rest, **named)


def echo(value):
    return pulumi.runtime.invoke("lab:index:echo", {"v": value + 1}).value["v"]


last = pulumi.CustomResource("lab:index:Thing", "start", {"v": loop.run_in_executor(None, int)})
for index in range(20):
    last = pulumi.CustomResource("lab:index:Thing", f"link-{index}", {"v": last.v.apply(echo)})
