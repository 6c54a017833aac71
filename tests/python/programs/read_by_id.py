"""Reading resources that exist already."""

from lab import Cluster, Group, Provider, Thing, show
from pulumi import ResourceOptions

source = Thing("source")
read = Thing(
    "read", ResourceOptions(id="abc", parent=Group("g"), provider=Provider("p"), version="1.0.0"), n=1
)
late = Cluster("late", ResourceOptions(id=source.urn, depends_on=[source]), node_count=2)
show("id", read.id)
show("count", late.node_count)
Thing("user", value=read.n)
