"""All that puts a name of the SDK, or the outcome of one of its rules, into a stack's state."""

import ferrule
import pulumi
from keeper import keep
from lab import Cluster, Group, PoolArgs, Provider, Thing
from pulumi import Output, ResourceOptions, dynamic
from pulumi.runtime import rpc

source = Thing("source", token="t")
keep(
    "classes",
    [pulumi.Config, Output, ResourceOptions, pulumi.RunError, pulumi.FileAsset, pulumi.StackReference],
)
keep(
    "results",
    [dynamic.CreateResult, dynamic.DiffResult, dynamic.Config, dynamic.Resource, dynamic.CheckResult],
)
keep(
    "functions",
    [pulumi.warn, pulumi.log.info, pulumi.get_stack, pulumi.export, pulumi.get, pulumi.create_urn],
)
keep(
    "runtime",
    [pulumi.runtime.is_dry_run, pulumi.runtime.invoke, pulumi.runtime.get_config, pulumi.runtime.Mocks],
)
keep(
    "modules",
    [pulumi, pulumi.log, pulumi.runtime, dynamic, ferrule, ferrule.log, ferrule.dynamic, pulumi.info],
)
keep(
    "own",
    [
        ferrule.path,
        ferrule.DescendantOptions,
        pulumi.contains_unknowns,
        rpc.is_rpc_secret,
        rpc.unwrap_rpc_secret,
    ],
)
keep("methods", [Output.secret, Output.concat, pulumi.Config.require, pulumi.output.T])
keep(
    "objects",
    [
        pulumi.Config("a"),
        pulumi.StringAsset("a"),
        pulumi.Alias("a"),
        pulumi.UNKNOWN,
        pulumi.CustomTimeouts("1m"),
    ],
)
keep("options", [pulumi.InvokeOptions(version="1"), ResourceOptions(protect=True)])
keep("outputs", [source.token, Output.secret("s"), source.id.apply(str.upper)])
keep("resource", source)

group = Group("group", ResourceOptions(providers=[Provider("p")], protect=1, aliases=[pulumi.Alias("old")]))
lifecycle = ResourceOptions(ignore_changes="main_pool.pool_name", delete_before_replace=0, depends_on=source)
merged = lifecycle.merge(ResourceOptions(parent=group, ignore_changes=["tags"], depends_on=[Thing("other")]))
cluster = Cluster(
    "cluster", merged, main_pool=PoolArgs(pool_name=source.id), tags=Output.secret({"a_b": "c"})
)
Thing(
    "text",
    text=f"{source.id}",
    urn=pulumi.create_urn("n", "a:b:C", group),
    rootless=pulumi.create_urn("n", "a:b:C"),
)
pulumi.export("all", {"cluster": cluster, "set": {1}, "pool": cluster.main_pool, "config": pulumi.Config()})
