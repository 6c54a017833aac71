"""A function with its role, policy, bucket and table."""

import pulumi
import pulumi_aws as aws
from lab import show
from pulumi import Output, ResourceOptions

bucket = aws.s3.Bucket("site", tags={"Name": "site"}, opts=ResourceOptions(protect=True))
aws.s3.BucketObject(
    "index", bucket=bucket, source=pulumi.StringAsset("<h1>hi</h1>"), content_type="text/html"
)
table = aws.dynamodb.Table("items", hash_key="id", attributes=[{"name": "id", "type": "S"}], read_capacity=1)
trust = aws.iam.get_policy_document_output(
    statements=[{"actions": ["sts:AssumeRole"], "not_resources": [bucket.urn]}]
)
role = aws.iam.Role("handler", assume_role_policy=trust.json)
policy = aws.iam.RolePolicy(
    "read",
    role=role.id,
    policy=Output.json_dumps({"Statement": [{"Resource": [Output.format("{}/*", bucket.id)]}]}),
)
function = aws.lambda_.Function(
    "handler",
    role=role.id,
    runtime=aws.lambda_.Runtime.PYTHON3D12,
    handler="main.run",
    code=pulumi.AssetArchive({"main.py": pulumi.StringAsset("")}),
    environment={"variables": {"TABLE_NAME": table.id, "KEY": pulumi.Config().require_secret("password")}},
    opts=ResourceOptions(depends_on=[policy]),
)
show("environment", function.environment)
show("capacity", table.read_capacity)
