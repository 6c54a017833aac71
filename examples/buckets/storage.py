from ferrule import CustomResource, ResourceOptions

BUCKET = "aws:s3/bucket:Bucket"


def buckets(name: str) -> None:
    logs = CustomResource(BUCKET, "logs", {"bucket": name}, ResourceOptions(delete_before_replace=True))
    CustomResource("aws:s3/bucketPolicy:BucketPolicy", "logs-policy", {"bucket": logs.id})
    CustomResource(BUCKET, "site", {"bucket": "example-site", "tags": {"LogsIn": logs.id}})
