"""Args classes."""

import pulumi
from lab import Cluster, ClusterArgs, PoolArgs, ScalingArgs, Thing, show
from pulumi import CustomResource, Output

scaling = ScalingArgs(desired_size=2, max_size=Output.from_input(None))
cluster = Cluster("c", node_count=3, cpu_ratio=2, main_pool=PoolArgs(pool_name="p", scaling_config=scaling))
Thing("untyped", pool=PoolArgs(pool_name="q", scaling_config={"desired_size": 1}))
CustomResource("lab:index:Direct", "direct", ClusterArgs(node_count=1))
for name in ("node_count", "cpu_ratio", "main_pool"):
    show(name, getattr(cluster, name))
pulumi.export("equal", [ScalingArgs(max_size=1) == ScalingArgs(max_size=n) for n in (1, 2)])
