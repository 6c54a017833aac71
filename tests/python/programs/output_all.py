"""Joining outputs."""

from lab import PoolArgs, Thing, show
from pulumi import Output

a = Thing("a", n=1, items=[1, 2])
show("list", Output.all(a.n, "x", [a.items], Output.secret(1)))
show("dict", Output.all(n=a.n, nested={"id": a.urn}))
show("empty", Output.all())
show("unknown", Output.all(a.id, a.n))
show("tuple", Output.from_input((a.n, 2)))
show("keys", Output.from_input({a.urn: 1}))
Thing("args", pool=Output.from_input(PoolArgs(pool_name=a.urn)).apply(lambda pool: pool.pool_name))
