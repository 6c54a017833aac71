"""Makes each resource in the variable CASES, with its provider package's class."""

import json
import os
import re

import pulumi
import pulumi_aws as aws
import pulumi_kubernetes as kubernetes

CLASSES = {
    "service": aws.ecs.Service,
    "group": aws.autoscaling.Group,
    "database": aws.rds.Instance,
    "connection": aws.glue.Connection,
    "deployment": kubernetes.apps.v1.Deployment,
    "map": kubernetes.core.v1.ConfigMap,
}


def snake(fields):
    return {re.sub("[A-Z]", lambda m: "_" + m[0].lower(), name): value for name, value in fields.items()}


for name, (kind, inputs, options) in json.loads(os.environ["CASES"]).items():
    CLASSES[kind](name, **snake(inputs), opts=pulumi.ResourceOptions(**snake(options)))
