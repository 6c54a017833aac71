"""Attributes and items of outputs, partly unknown ones too."""

from lab import Cluster, PoolArgs, Thing, show
from pulumi import Output

source = Thing("source")
cluster = Cluster(
    "c", main_pool=PoolArgs(pool_name="p", node_labels={"id": source.id}), extra_pools=[{"pool_name": "x"}]
)
show("attribute", cluster.main_pool.pool_name)
show("item", cluster.main_pool["pool_name"])
show("partial", cluster.main_pool.node_labels["id"])
show("index", cluster.extra_pools[0].pool_name)
show("slice", Output.from_input([1, 2, 3])[1:])
show("missing", cluster.node_count)
