import pulumi_aws as aws

aws.rds.Instance("db", engine="postgres", instance_class="db.t3.micro")
aws.s3.Bucket("uploads")
aws.ecs.Service("web", desired_count=2)
