"""Outputs made secret by an option, in either spelling."""

from lab import Cluster, show
from pulumi import ResourceOptions

cluster = Cluster(
    "c", ResourceOptions(additional_secret_outputs=["node_count", "cpuRatio"]), node_count=2, cpu_ratio=1.5
)
show("count", cluster.node_count)
show("ratio", cluster.cpu_ratio)
