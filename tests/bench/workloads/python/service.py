"""An everyday program: one web service, 16 resources from ten AWS services."""

import json

import pulumi
import pulumi_aws as aws

REPLICAS = 2

vpc = aws.ec2.Vpc("main", cidr_block="10.0.0.0/16")
subnets = [aws.ec2.Subnet(f"zone-{i}", vpc_id=vpc.id, cidr_block=f"10.0.{i}.0/24") for i in range(2)]
subnet_ids = [subnet.id for subnet in subnets]
web = aws.ec2.SecurityGroup(
    "web",
    vpc_id=vpc.id,
    ingress=[{"protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": ["0.0.0.0/0"]}],
)
assets = aws.s3.Bucket("assets", tags={"team": "web"})
role = aws.iam.Role("task", assume_role_policy=json.dumps({"Version": "2012-10-17", "Statement": []}))
password = aws.secretsmanager.Secret("db-password")
group = aws.rds.SubnetGroup("db", subnet_ids=subnet_ids)
db = aws.rds.Instance("db", engine="postgres", instance_class="db.t3.micro", db_subnet_group_name=group.id)
logs = aws.cloudwatch.LogGroup("web", retention_in_days=14)
balancer = aws.lb.LoadBalancer("web", subnets=subnet_ids, security_groups=[web.id])
targets = aws.lb.TargetGroup("web", port=80, protocol="HTTP", vpc_id=vpc.id)
cluster = aws.ecs.Cluster("web")
aws.ecs.Service(
    "web",
    cluster=cluster.id,
    desired_count=REPLICAS,
    load_balancers=[{"target_group_arn": targets.id, "container_name": "web", "container_port": 80}],
    opts=pulumi.ResourceOptions(ignore_changes=["desiredCount"]),
)
aws.lambda_.Function(
    "resize", role=role.id, runtime="python3.12", handler="main.run", s3_bucket=assets.id, s3_key="a.zip"
)
aws.route53.Record("www", zone_id="Z1", name="www", type="CNAME", ttl=60, records=[balancer.id])
pulumi.export("db", db.id)
