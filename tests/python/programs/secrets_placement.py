"""A secret stays where it is, unless its container is lifted."""

from lab import Thing, show
from pulumi import Output

hidden = Output.secret("s")
thing = Thing(
    "thing",
    top=hidden,
    inner={"k": hidden, "open": 1},
    lifted=Output.from_input({"k": hidden}),
    twice=Output.secret([hidden]),
    empty=Output.secret(None),
    shown=Output.unsecret(hidden),
)
for name in ("top", "inner", "lifted", "twice", "empty", "shown"):
    show(name, getattr(thing, name))
