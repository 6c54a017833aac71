"""A failure that the program takes over."""

from lab import Thing, show


def fail(_):
    raise ValueError("no luck")


a = Thing("a", n=1)
show("recovered", a.n.apply(fail).apply(str).recover(lambda error: [str(error), a.n]))
show("untouched", a.n.recover(lambda _: "never"))
