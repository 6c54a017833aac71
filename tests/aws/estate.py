"""Common AWS resources, tied to each other as usual. See support/verdicts.py for `CHANGES`."""

import json
import os

import pulumi
import pulumi_aws as aws

CHANGES = json.loads(os.environ.get("CHANGES", "{}"))


def make(cls, label, /, **arguments):
    change = CHANGES.get(label, {})
    return None if change is None else cls(label, **arguments | change)


def document(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


vpc = make(aws.ec2.Vpc, "vpc", cidr_block="10.0.0.0/16")
subnets = [
    make(
        aws.ec2.Subnet,
        f"subnet-{zone}",
        vpc_id=vpc.id,
        cidr_block=f"10.0.{n}.0/24",
        availability_zone=f"us-east-1{zone}",
    )
    for n, zone in enumerate("ab")
]
make(aws.ec2.InternetGateway, "gateway", vpc_id=vpc.id)
make(aws.ec2.RouteTable, "routes", vpc_id=vpc.id)
firewall = make(aws.ec2.SecurityGroup, "firewall", vpc_id=vpc.id, description="database")
make(aws.ec2.SecurityGroup, "web", vpc_id=vpc.id, description="web")
placement = make(aws.rds.SubnetGroup, "placement", subnet_ids=[subnet.id for subnet in subnets])
database = {
    "engine": "postgres",
    "instance_class": "db.t3.micro",
    "allocated_storage": 20,
    "username": "owner",
    "password": pulumi.Output.secret("not-a-real-password"),
    "skip_final_snapshot": True,
}
network = {"db_subnet_group_name": placement.name, "vpc_security_group_ids": [firewall.id]}
make(aws.rds.Instance, "db", **database, **network)
# moto gives every instance of a region the same id.
make(aws.rds.Instance, "reports", **database, region="eu-west-1")

bucket = make(aws.s3.Bucket, "bucket", bucket="estate-files")
readable = bucket.arn.apply(lambda arn: document(Principal="*", Action="s3:GetObject", Resource=f"{arn}/*"))
make(aws.s3.BucketPolicy, "bucket-policy", bucket=bucket.id, policy=readable)
make(aws.s3.BucketVersioning, "versioning", bucket=bucket.id, versioning_configuration={"status": "Enabled"})

trust = document(Principal={"Service": "ec2.amazonaws.com"}, Action="sts:AssumeRole")
role = make(aws.iam.Role, "role", assume_role_policy=trust)
policy = make(aws.iam.Policy, "policy", policy=document(Action="s3:GetObject", Resource="*"))
make(aws.iam.RolePolicyAttachment, "attachment", role=role.name, policy_arn=policy.arn)
make(aws.iam.User, "user")

queue = make(aws.sqs.Queue, "queue")
topic = make(aws.sns.Topic, "topic")
make(aws.sns.TopicSubscription, "subscription", topic=topic.arn, protocol="sqs", endpoint=queue.arn)
make(aws.sqs.Queue, "jobs")
make(aws.kinesis.Stream, "stream", shard_count=1)
make(aws.cloudwatch.EventRule, "schedule", schedule_expression="rate(1 hour)")
make(aws.cloudwatch.LogGroup, "logs", retention_in_days=7)

key = make(aws.kms.Key, "key", description="files")
make(aws.kms.Alias, "alias", name="alias/files", target_key_id=key.id)
make(aws.secretsmanager.Secret, "secret")
make(aws.ssm.Parameter, "parameter", type="String", value="one")

columns = [{"name": "id", "type": "S"}]
make(aws.dynamodb.Table, "table", hash_key="id", attributes=columns, billing_mode="PAY_PER_REQUEST")
make(aws.efs.FileSystem, "share")
make(aws.ebs.Volume, "volume", availability_zone="us-east-1a", size=10)

make(aws.ecr.Repository, "images")
make(aws.ecs.Cluster, "cluster")
containers = json.dumps([{"name": "web", "image": "nginx", "memory": 128}])
make(aws.ecs.TaskDefinition, "task", family="web", container_definitions=containers)

zone = make(aws.route53.Zone, "zone", name="example.test")
address = {"name": "www.example.test", "type": "A", "ttl": 60, "records": ["192.0.2.1"]}
make(aws.route53.Record, "record", zone_id=zone.id, **address)
