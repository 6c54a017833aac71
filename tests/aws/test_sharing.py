"""The AWS recipes of the manual's page on sharing a resource, with the real provider."""

import json

import requests
from support.recipes import edited, ferrule, findings, recipe

SERVICES = {"ecs": "AmazonEC2ContainerServiceV20141113", "dynamodb": "DynamoDB_20120810"}


def call(moto, service, action, **arguments):
    """Calls moto as CI or an autoscaler would call AWS."""
    headers = {
        "X-Amz-Target": f"{SERVICES[service]}.{action}",
        "Content-Type": "application/x-amz-json-1.1",
        "Authorization": f"AWS4-HMAC-SHA256 Credential=test/20250101/us-east-1/{service}/aws4_request",
    }
    with requests.Session() as session:
        session.trust_env = False
        response = session.post(moto.url, headers=headers, data=json.dumps(arguments), timeout=30)
    response.raise_for_status()
    return response.json() if response.content else None


def test_an_image_from_ci_and_an_autoscaled_capacity_survive_edits(aws_stack, moto):
    program = recipe("An ECS task definition") + recipe("A table")
    with aws_stack() as stack:
        stack.configure("ferrule:readState", "true")
        stack.write({"__main__.py": program})
        assert stack.up().warnings == []

        released = [{"name": "web", "image": "acme/web:from-ci", "memory": 512}]
        call(moto, "ecs", "RegisterTaskDefinition", family="web", containerDefinitions=released)
        capacity = {"ReadCapacityUnits": 50, "WriteCapacityUnits": 5}
        table = call(moto, "dynamodb", "UpdateTable", TableName="orders", ProvisionedThroughput=capacity)
        arn = table["TableDescription"]["TableArn"]
        robots = [{"Key": f"robot:{key}", "Value": "yes"} for key in ("scanned", "billed")]
        call(moto, "dynamodb", "TagResource", ResourceArn=arn, Tags=robots)

        sidecar = 'containers = [{"name": "proxy", "image": "envoy:1", "memory": 64}, '
        edits = [('"memory": 512', '"memory": 1024'), ("containers = [", sidecar), ('"red"', '"blue"')]
        stack.write({"__main__.py": edited(program, *edits)})
        assert findings(json.loads(ferrule(stack, "drift", "--json"))) == {
            "containerDefinitions[name=web].image": ["drifted!"],
            "readCapacity": ["drifted!"],
            "writeCapacity": [],
            "tags.robot:*": ["drifted", "drifted"],
        }
        ferrule(stack, "up", "--yes")
        assert {op for op, _ in stack.preview().steps} == {"same"}

    task = call(moto, "ecs", "DescribeTaskDefinition", taskDefinition="web")["taskDefinition"]
    assert {it["name"]: (it["image"], it["memory"]) for it in task["containerDefinitions"]} == {
        "proxy": ("envoy:1", 64),
        "web": ("acme/web:from-ci", 1024),
    }
    table = call(moto, "dynamodb", "DescribeTable", TableName="orders")["Table"]
    assert table["ProvisionedThroughput"]["ReadCapacityUnits"] == 50
    tags = call(moto, "dynamodb", "ListTagsOfResource", ResourceArn=arn)["Tags"]
    assert {it["Key"]: it["Value"] for it in tags} == {
        "team": "blue",
        "robot:scanned": "yes",
        "robot:billed": "yes",
    }
