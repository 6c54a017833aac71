import os

import pulumi
from pulumi import CustomResource, ResourceOptions

env = os.environ


def deployment(name, opts):
    containers = [{"name": "nginx", "image": env["IMAGE"]}]
    spec = {"replicas": int(env["REPLICAS"]), "template": {"spec": {"containers": containers}}}
    CustomResource("lab:index:Deployment", name, {"spec": spec}, opts)


def bucket(name, props, opts=None):
    return CustomResource("lab:index:Bucket", name, props, opts)


ignored = {"bucket": f"ignored-{env['SUFFIX']}", "tags": {"team": env["SUFFIX"]}}
bucket("ignoring", ignored, ResourceOptions(ignore_changes=["bucket", "tags.team"]))

deployment("nginx", ResourceOptions(replace_on_changes=[".spec.replicas"]))
deployment("star", ResourceOptions(replace_on_changes=["*"]))

logs = bucket("logs", {"bucket": f"logs-{env['SUFFIX']}"}, ResourceOptions(delete_before_replace=True))
bucket("tagged", {"bucket": "tagged", "tags": {"Logs": logs.id}})
CustomResource("lab:index:Policy", "policy", {"bucket": logs.id})

pulumi.export("logs", logs.id)
