"""Dicts in either key spelling."""

from lab import Cluster, show
from pulumi import Output

cluster = Cluster(
    "c",
    main_pool={
        "pool_name": "a",
        "scalingConfig": {"desired_size": 1, "maxSize": 2},
        "not_declared": {"a_b": None},
    },
    extra_pools=Output.from_input([{"poolName": "b", "node_labels": {"pool_name": "kept"}}]),
    zone_pools={"zone_a": {"pool_name": "c"}},
    tags={"cost_center": "x"},
)
for name in ("main_pool", "extra_pools", "zone_pools", "tags"):
    show(name, getattr(cluster, name))
