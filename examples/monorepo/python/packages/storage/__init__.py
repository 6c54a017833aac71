import pulumi_aws as aws


def private_bucket(name: str) -> aws.s3.Bucket:
    return aws.s3.Bucket(name, bucket=f"acme-{name}")
