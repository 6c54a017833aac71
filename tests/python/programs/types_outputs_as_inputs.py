"""Output classes handed to another resource and exported."""

import pulumi
from lab import Cluster, Thing, show
from pulumi import Output

first = Cluster("first", main_pool={"pool_name": "a", "scaling_config": {"max_size": 4}})
Cluster("second", main_pool=first.main_pool, extra_pools=[first.main_pool])
Thing("untyped", pool=first.main_pool)
pulumi.export("pool", first.main_pool)
show("lifted", Output.all(first.main_pool))
