import pulumi
import pulumi_aws as aws

opts = pulumi.ResourceOptions()
logs = aws.s3.Bucket("logs", bucket="acme-logs", opts=opts)
aws.s3.BucketPolicy("logs-policy", bucket=logs.id, policy="{}")
aws.s3.Bucket("site", tags={"LogsIn": logs.id})
