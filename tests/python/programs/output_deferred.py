"""An output that is used before its source exists."""

import pulumi
from lab import Thing, show
from pulumi import Output

later, resolve = pulumi.deferred_output()
Thing("user", value=later)
resolve(Output.secret(Thing("source", n=1).n))
show("later", later)
