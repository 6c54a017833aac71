"""A small provider package in the shape of a generated one, and a way to put values on the wire."""

import enum
from collections.abc import Mapping, Sequence
from typing import Optional

import pulumi
from pulumi import Input, Output


def show(name, output):
    """Exports what Python sees in an output, types included, so that the requests reveal it."""

    async def describe():
        value = await output.future()
        sources = sorted([await resource.urn.future() for resource in await output.resources()])
        return [spell(value), await output.is_known(), await output.is_secret(), sources]

    pulumi.export(name, describe())


def spell(value):
    if isinstance(value, dict):
        return f"{type(value).__name__}({[(key, spell(item)) for key, item in sorted(value.items())]})"
    if isinstance(value, (list, tuple)):
        return f"{type(value).__name__}({[spell(item) for item in value]})"
    if isinstance(value, (pulumi.Asset, pulumi.Archive)):
        return type(value).__name__ + spell(vars(value))
    return repr(value) if isinstance(value, (str, int, float, enum.Enum)) else type(value).__name__


class Thing(pulumi.CustomResource):
    def __init__(self, name, opts=None, /, **props):
        super().__init__("lab:index:Thing", name, props, opts)


class Group(pulumi.ComponentResource):
    def __init__(self, name, opts=None, /, **props):
        super().__init__("lab:index:Group", name, props, opts)


class Remote(pulumi.ComponentResource):
    def __init__(self, name, opts=None, /, **props):
        super().__init__("lab:index:Remote", name, props, opts, remote=True)


class Provider(pulumi.ProviderResource):
    def __init__(self, name, package="lab", opts=None):
        super().__init__(package, name, {"region": name}, opts)


class Size(str, enum.Enum):
    SMALL = "small"
    LARGE = "large"


@pulumi.input_type
class ScalingArgs:
    desired_size: Input[int | None] = pulumi.property("desiredSize", default=None)
    max_size: Input[int] | None = pulumi.property("maxSize", default=None)


@pulumi.input_type
class PoolArgs:
    pool_name: Input[str] = pulumi.property("poolName")
    scaling_config: Input[Optional["ScalingArgs"]] = pulumi.property("scalingConfig", default=None)
    node_labels: Input[Mapping[str, Input[str]]] | None = pulumi.property("nodeLabels", default=None)


@pulumi.input_type
class ClusterArgs:
    node_size: Input[Size] | None = pulumi.property("nodeSize", default=None)
    node_count: Input[int] | None = pulumi.property("nodeCount", default=None)
    cpu_ratio: Input[float] | None = pulumi.property("cpuRatio", default=None)
    main_pool: Input["PoolArgs"] | None = pulumi.property("mainPool", default=None)
    extra_pools: Input[Sequence[Input["PoolArgs"]]] | None = pulumi.property("extraPools", default=None)
    zone_pools: Input[Mapping[str, Input["PoolArgs"]]] | None = pulumi.property("zonePools", default=None)
    tags: Input[Mapping[str, Input[str]]] | None = None


@pulumi.output_type
class Scaling(dict):
    desired_size: int | None = pulumi.property("desiredSize", default=None)
    max_size: int | None = pulumi.property("maxSize", default=None)


@pulumi.output_type
class Pool(dict):
    pool_name: str = pulumi.property("poolName")
    scaling_config: Optional["Scaling"] = pulumi.property("scalingConfig", default=None)
    node_labels: Mapping[str, str] | None = pulumi.property("nodeLabels", default=None)


class Cluster(pulumi.CustomResource):
    node_size: Output[Size] = pulumi.property("nodeSize")
    node_count: Output[int] = pulumi.property("nodeCount")
    cpu_ratio: Output[float] = pulumi.property("cpuRatio")
    main_pool: Output[Optional["Pool"]] = pulumi.property("mainPool")
    extra_pools: Output[Sequence[Pool]] = pulumi.property("extraPools")
    zone_pools: Output[Mapping[str, Pool]] = pulumi.property("zonePools")
    tags: Output[Mapping[str, str]]

    def __init__(self, name, opts=None, **inputs):
        props = ClusterArgs.__new__(ClusterArgs)
        vars(props).update(dict.fromkeys(ClusterArgs.__annotations__), **inputs)
        super().__init__("lab:index:Cluster", name, props, opts)


@pulumi.output_type
class GetZoneResult:
    zone_name: str = pulumi.property("zoneName")
    rack_count: int | None = pulumi.property("rackCount", default=None)


class Box(pulumi.CustomResource):
    """A resource whose references come back as objects."""

    def __init__(self, name, opts=None, colour=None):
        super().__init__("lab:storage:Box", name, {"colour": colour}, opts)


class Storage(pulumi.runtime.ResourceModule):
    def version(self):
        return None

    def construct(self, name, typ, urn):
        return Box(name, pulumi.ResourceOptions(urn=urn))


pulumi.runtime.register_resource_module("lab", "storage", Storage())
