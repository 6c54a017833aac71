"""The manual's AWS examples, with the real provider."""

import json

PROGRAM = """
import json, os
from pulumi import ResourceOptions
from pulumi_aws import s3, sqs

tags = json.loads(os.environ["TAGS"])
paths = {"ignore_changes": ["tags.team"], "replace_on_changes": ["tags.generation"]}
sqs.Queue("jobs", tags=tags, opts=ResourceOptions(**paths))

# moto loses a bucket's tags, so another input stands for its generation.
logs = s3.Bucket(
    "logs",
    bucket="acme-logs",
    force_destroy=tags["generation"] != "1",
    opts=ResourceOptions(replace_on_changes=["forceDestroy"], delete_before_replace=True),
)
allow = {"Effect": "Allow", "Principal": "*", "Action": "s3:Get*", "Resource": "arn:aws:s3:::acme-logs/*"}
s3.BucketPolicy("readers", bucket=logs.id, policy=json.dumps({"Version": "2012-10-17", "Statement": [allow]}))
"""


def test_ignoring_a_tag_replacing_on_another_and_deleting_first(aws_stack):
    with aws_stack() as stack:
        stack.write({"__main__.py": PROGRAM})

        def up(sdk="ferrule", **tags):
            return stack.up(sdk=sdk, env={"TAGS": json.dumps(tags)})

        up("official", team="red", generation="1")
        before = stack.resources()
        assert {op for op, _ in up(team="blue", generation="1").steps} == {"same"}
        assert stack.resources()["jobs"]["outputs"]["tags"]["team"] == "red"

        outcome = up(team="blue", generation="2")
        after = stack.resources()
        assert outcome.ops["jobs"] == ["create-replacement", "replace", "delete-replaced"]
        assert after["jobs"]["id"] != before["jobs"]["id"]
        assert after["jobs"]["outputs"]["tags"] == {"team": "blue", "generation": "2"}
        assert [step for step in outcome.steps if step[1] != "jobs" and step[0] != "replace"] == [
            ("delete-replaced", "readers"),
            ("delete-replaced", "logs"),
            ("create-replacement", "logs"),
            ("create-replacement", "readers"),
        ]
        assert (after["logs"]["id"], outcome.warnings) == ("acme-logs", [])
