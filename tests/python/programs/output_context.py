"""Callbacks and coroutines see the context variables of the code that handed them over."""

import contextvars

import pulumi
from lab import Thing, show
from pulumi import Output

team = contextvars.ContextVar("team")
source = Thing("source", n=1)


async def current(*_):
    return team.get()


def declare(name):
    team.set(name)
    show(f"{name}-apply", source.urn.apply(lambda _: team.get()))
    show(f"{name}-async-apply", source.urn.apply(current))
    show(f"{name}-recover", source.urn.apply(lambda _: 1 / 0).recover(lambda _: team.get()))
    show(f"{name}-lifted", Output.from_input({"key": [current()]}))
    show(f"{name}-inside-output", Output.all(source.urn.apply(lambda _: [current()])))
    Thing(f"{name}-input", direct=current(), nested={"after": source.urn, "key": [current()]})
    pulumi.ComponentResource("lab:index:Group", name).register_outputs({"team": current()})
    show(f"{name}-invoke", pulumi.runtime.invoke_output("lab:index:echo", {"team": current()}))


for name in ("red", "blue"):
    contextvars.copy_context().run(declare, name)
