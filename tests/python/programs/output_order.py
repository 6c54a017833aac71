"""A callback never runs before the code that follows it."""

import contextvars

from lab import show
from pulumi import Output

seen = []
late = Output.from_input(1).apply(lambda _: list(seen))
seen.append("after")
show("late", late)
who = contextvars.ContextVar("who")
who.set("first")
first = Output.from_input(1).apply(lambda _: who.get())
who.set("second")
show("context", first)
