"""The three lifecycle options, and the three states of the last."""

from lab import Cluster, Thing
from pulumi import ResourceOptions

for name, order in (("unset", None), ("true", True), ("false", False)):
    Thing(name, ResourceOptions(delete_before_replace=order), n=1)
Thing(
    "paths", ResourceOptions(ignore_changes=['tags["a.b"]', "rules[*].cidr"], replace_on_changes=["*"]), n=1
)
Cluster(
    "typed",
    ResourceOptions(ignore_changes=["node_count", "mainPool.poolName"], replace_on_changes=["node_size"]),
)
Thing("loose", ResourceOptions(ignore_changes={"n"}, replace_on_changes=("m",), protect=1), n=1, m=2)
