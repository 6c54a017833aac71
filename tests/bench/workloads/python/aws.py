"""N typed AWS resources: a third each of buckets, roles and security groups."""

import json
import os

import pulumi_aws as aws

TRUST = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}

for i in range(int(os.environ["N"]) // 3):
    tags = {"env": "dev", "app": f"app-{i}"}
    bucket = aws.s3.Bucket(f"bucket-{i}", bucket=f"bucket-{i}", force_destroy=True, tags=tags)
    aws.iam.Role(
        f"role-{i}",
        assume_role_policy=json.dumps({"Version": "2012-10-17", "Statement": [TRUST]}),
        description=bucket.id.apply(lambda bucket_id: f"Reads {bucket_id}"),
        tags=tags,
    )
    aws.ec2.SecurityGroup(
        f"group-{i}",
        ingress=[
            aws.ec2.SecurityGroupIngressArgs(
                protocol="tcp", from_port=port, to_port=port, cidr_blocks=["10.0.0.0/8"]
            )
            for port in (22, 80, 443)
        ],
        egress=[
            aws.ec2.SecurityGroupEgressArgs(protocol="-1", from_port=0, to_port=0, cidr_blocks=["0.0.0.0/0"])
        ],
        tags=tags,
    )
