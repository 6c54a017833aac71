"""The ways in which a path reaches a resource, other than its own options. CASE chooses those that fail."""

import os

import ferrule
import pulumi
import pulumi_aws as aws
from pulumi import ResourceOptions


def adding(**options):
    def transform(args):  # the transform
        return pulumi.ResourceTransformResult(args.props, args.opts.merge(ResourceOptions(**options)))

    return transform


def transformation(args):  # the transformation
    opts = args.opts.merge(ResourceOptions(ignore_changes=["clustre"]))
    return pulumi.ResourceTransformationResult(args.props, opts)


def service(name, **options):
    return aws.ecs.Service(name, desired_count=2, opts=ResourceOptions(**options))


def component(name, remote=False, **options):
    return pulumi.ComponentResource("lab:index:Group", name, {}, ResourceOptions(**options), remote)


def ruled(name, type_, path):
    service(name, parent=component(f"{name}s", descendants=[{"type": type_, "ignore_changes": [path]}]))


if os.environ.get("CASE") == "late":
    service("early")
ferrule.lifecycle("aws:ecs:Service", replace_on_changes=["launchType"])  # the rule
service("slip", transforms=[adding(ignore_changes=["desiredCuont"])])
if "CASE" not in os.environ:
    service("snake", transforms=[adding(ignore_changes=["desired_count"])])
    service("quotes", transforms=[adding(ignore_changes=["tags['team']"])])
    service("moved", transforms=[adding(parent=component("group"))])
    service("untouched", transforms=[adding()], ignore_changes=["tags"])
    service("edited", transformations=[transformation])
    component("remote", remote=True, ignore_changes=["desiredCount"])
    component("blind", remote=True, transformations=[lambda args: None])
    ruled("printed", "aws:ecs:Service", "desiredCount")
    ruled("mistyped", "aws:ecs/service:Servcie", "desiredCount")
    ruled("broad", "aws:ecs/*", "network_configuration.subnet")
    first = aws.rds.Instance("db", instance_class="a", opts=ResourceOptions(delete_before_replace=True))
    aws.ecs.Cluster("dependent", tags={"db": first.id}, opts=ResourceOptions(replace_on_changes=["tags.db"]))
