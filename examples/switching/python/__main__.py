import pulumi
import pulumi_aws as aws

aws.ecs.Service(
    "web",
    network_configuration={"subnets": ["subnet-1"], "security_groups": ["sg-1"]},
    opts=pulumi.ResourceOptions(ignore_changes=["network_configuration.security_groups"]),
)
