"""Inputs are read only after the program has yielded."""

from lab import Cluster, PoolArgs, Thing
from pulumi import Output, ResourceOptions

tags, rules = {"a": "1"}, [1]
Thing("first", tags=tags, nested={"rules": rules})
Thing("second", tags=tags)
paths = ["tags"]
Thing("third", ResourceOptions(ignore_changes=paths), tags={"b": "2"})
pool = PoolArgs(pool_name="early")
Cluster("typed", main_pool=pool)
text = Output.json_dumps({"rules": rules})
Thing("last", text=text)
tags["late"] = "yes"
rules.append(2)
paths.append("other")
pool.pool_name = "late"
