"""A resource of the program's own, and one that a remote component makes. INPUTS holds their inputs."""

import json
import os

import ferrule
import pulumi
import pulumi_aws as aws

inputs = json.loads(os.environ["INPUTS"])
options = pulumi.ResourceOptions(ignore_all_except=["cluster", "network_configuration.subnets"])
aws.ecs.TaskSet(
    "own",
    cluster=inputs["cluster"],
    service="web",
    task_definition=inputs["taskDefinition"],
    network_configuration=inputs["networkConfiguration"],
    opts=options,
)
ferrule.lifecycle("aws:ecs:Service", ignore_changes=["task_definition"])
pulumi.ComponentResource("lab:index:Fleet", "fleet", inputs, None, True)
