import pulumi
import pulumi_aws as aws

size = pulumi.Config().get("size") or "db.t3.micro"
aws.rds.Instance("db", engine="postgres", instance_class=size)
