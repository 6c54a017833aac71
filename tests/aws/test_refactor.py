"""`ferrule refactor` on what the real provider makes of inputs: generated names and defaults."""

import json

from support.launch import finish

PROGRAM = """import json, os
import pulumi, pulumi_aws as aws

after = os.environ.get("AFTER")
parent = pulumi.ComponentResource("shop:index:App", "app") if after else None
def make(cls, old, new, **inputs):
    return cls(new if after else old, **inputs, opts=pulumi.ResourceOptions(parent=parent))
def document(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})

trust = document(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"})
role = make(aws.iam.Role, "role", "worker", assume_role_policy=trust, tags={"team": after or "red"})
for index, action in enumerate(["get", "put"]):
    bucket = make(aws.s3.Bucket, f"bucket-{index}", f"{action}-files")
    rule = {"Action": f"s3:{action}Object", "Resource": "*"}
    versions = {"versioning_configuration": {"status": "Enabled" if index else "Suspended"}}
    make(aws.s3.BucketVersioning, f"versions-{index}", f"{action}-versions", bucket=bucket.bucket, **versions)
    policy = make(aws.iam.Policy, f"policy-{index}", f"{action}-policy", policy=document(**rule))
    grant = {"role": role.name, "policy_arn": policy.arn}
    make(aws.iam.RolePolicyAttachment, f"grant-{index}", f"{action}-grant", **grant)
value = pulumi.Output.secret("hidden")
make(aws.ssm.Parameter, "token", "api-token", name="/api/token", type="String", value=value)
"""


def test_every_resource_is_paired_and_only_the_edit_differs(aws_stack):
    with aws_stack() as stack:
        stack.write({"__main__.py": PROGRAM})
        stack.up()
        stack.env["AFTER"] = "blue"
        stdout, stderr = finish(stack.ferrule("refactor", "--write", "--json"), timeout=600)
        moves = json.loads(stdout)["moves"]
        assert {(it["from"]["name"], it["to"]["name"]): it["differences"] for it in moves} == {
            ("role", "worker"): ["tags.team"],
            ("token", "api-token"): [],
            **{
                (f"{old}-{index}", f"{action}-{new}"): []
                for index, action in enumerate(["get", "put"])
                for old, new in [("bucket", "files"), *((it, it) for it in ("versions", "policy", "grant"))]
            },
        }, stdout + stderr
        steps = [step for step in stack.up().steps if step[0] != "same"]
        assert steps == [("create", "app"), ("update", "worker")]
