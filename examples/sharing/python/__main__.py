import pulumi
import pulumi_aws as aws

aws.ecs.Service(
    "web",
    task_definition="web:7",
    desired_count=2,
    opts=pulumi.ResourceOptions(ignore_changes=["desired_count"]),
)
