"""Harmless changes to types with a fixed identity, and to their look-alikes, raise no alarm."""

import json

from .objects import OPEN, READ, TRUST, document, owners, resource

WRITE = document(Action="s3:PutObject", Resource="*")
WEST = {"region": "us-west-2"}


def edited(old, options=None, **inputs):
    return {"class": old["class"], "inputs": old["inputs"] | inputs, "options": options or {}}


def changes(key):
    """By name, the resources before and after. A name that one side lacks is created or deleted."""

    def edit(old, **inputs):
        return {"it": old}, {"it": edited(old, **inputs)}

    def drop_one_of(kept, **other):
        return {"kept": kept, "dropped": edited(kept, **other)}, {"kept": kept}

    def swap_for(old, **other):
        return {"old": old}, {"new": edited(old, **other)}

    def parameter(name):
        return resource("ssm.Parameter", name=f"/{key}/{name}", type="String", value="one")

    def record(name, **inputs):
        fields = {"zoneId": f"@zone_{key}.zoneId", "type": "A", "ttl": 60, "records": ["192.0.2.1"]}
        return resource("route53.Record", name=f"{name}.{key}.test", **fields | inputs)

    def inline(name):
        return resource("iam.RolePolicy", role=f"@role_{key}.name", name=name, policy=READ)

    def file(name):
        return resource("s3.BucketObjectv2", bucket=f"@bucket_{key}.id", key=name, content="one")

    def target(name):
        return resource(
            "cloudwatch.EventTarget", rule=f"@rule_{key}.name", targetId=name, arn=f"@topic_{key}.arn"
        )

    def named(cls, name, **inputs):
        return resource(cls, name=f"{key}-{name}", **inputs)

    containers = json.dumps([{"name": "web", "image": "nginx", "memory": 128}])
    task = resource("ecs.TaskDefinition", family=key, containerDefinitions=containers)
    attachment = resource(
        "iam.RolePolicyAttachment", role=f"@role_{key}.name", policyArn=f"@policy_{key}.arn"
    )
    membership = resource(
        "iam.GroupPolicyAttachment", group=f"@group_{key}.name", policyArn=f"@policy_{key}.arn"
    )
    subscription = resource(
        "sns.TopicSubscription", topic=f"@topic_{key}.arn", protocol="sqs", endpoint=f"@queue_{key}.arn"
    )
    weighted = record("weighted", setIdentifier="blue", weightedRoutingPolicies=[{"weight": 1}])
    retained = edited(parameter("retained"), {"retainOnDelete": True}, overwrite=True)
    upgraded, moved, read = parameter("upgraded"), parameter("moved"), parameter("read")
    settings = {"region": "us-east-1", "accessKey": "test", "secretKey": "test", "s3UsePathStyle": True}
    explicit = resource("Provider", **settings, skipMetadataApiCheck=True)
    bucket_policy = resource("s3.BucketPolicy", bucket=f"@bucket_{key}.id", policy=OPEN)
    first = parameter("first")
    return {
        "a task definition's new revision": edit(task, cpu="512"),
        "a provider upgrade": (
            {"it": edited(upgraded, {"version": "7.40.0"})},
            {"it": edited(upgraded, value="two")},
        ),
        "a move to an explicit provider": (
            {"it": moved},
            {"own": explicit, "it": edited(moved, {"provider": "@own"}, value="two")},
        ),
        "a parameter in two regions": drop_one_of(parameter("regions"), **WEST),
        "a topic in two regions": drop_one_of(named("sns.Topic", "regions"), **WEST),
        "a log group in two regions": drop_one_of(named("cloudwatch.LogGroup", "regions"), **WEST),
        "a cluster in two regions": drop_one_of(named("ecs.Cluster", "regions"), **WEST),
        "a parameter moves to another region": edit(parameter("west"), **WEST),
        "a topic is renamed and moves to another region": swap_for(named("sns.Topic", "west"), **WEST),
        "a rule is renamed and moves to another region": swap_for(
            named("cloudwatch.EventRule", "west", scheduleExpression="rate(1 day)"), **WEST
        ),
        "a parameter's value": edit(parameter("value"), value="two"),
        "a parameter's name": edit(parameter("before"), name=f"/{key}/after"),
        "parameters that differ in case": drop_one_of(parameter("case"), name=f"/{key}/CASE"),
        "an item is added to the end of a list": ({"0": first}, {"0": first, "1": parameter("second")}),
        "a retained parameter is renamed": ({"old": retained}, {"new": retained}),
        "a parameter is also read": (
            {"it": read},
            {"it": read, "seen": resource("ssm.Parameter", type="String") | {"options": {"id": "@it.id"}}},
        ),
        "a topic with a generated name is renamed": swap_for(resource("sns.Topic")),
        "a role with a generated name is renamed": swap_for(resource("iam.Role", assumeRolePolicy=TRUST)),
        "an inline policy with a generated name is renamed": swap_for(
            resource("iam.RolePolicy", role=f"@role_{key}.name", policy=READ)
        ),
        "a target with a generated id is renamed": swap_for(
            resource("cloudwatch.EventTarget", rule=f"@rule_{key}.name", arn=f"@queue_{key}.arn")
        ),
        "two targets with one destination": drop_one_of(target("first"), targetId="second"),
        "a target's destination": edit(target("redirected"), arn=f"@queue_{key}.arn"),
        "an inline policy's text": edit(inline("text"), policy=WRITE),
        "inline policies that differ in a final dot": drop_one_of(inline("dot"), name="dot."),
        "one inline policy's name on two roles": drop_one_of(inline("shared"), role=f"@role_{key}-b.name"),
        "one policy on two roles": drop_one_of(attachment, role=f"@role_{key}-b.name"),
        "an attachment's policy": edit(membership, policyArn=f"@policy_{key}-b.arn"),
        "a user is renamed in place": edit(named("iam.User", "before"), name=f"{key}-after"),
        "a role is replaced, deleting first": edit(
            named("iam.Role", "path", assumeRolePolicy=TRUST),
            options={"deleteBeforeReplace": True},
            path="/service/",
        ),
        "an object's content": edit(file("content"), content="two"),
        "objects that differ in case": drop_one_of(file("readme"), key="README"),
        "one key in two buckets": drop_one_of(file("shared"), bucket=f"@bucket_{key}-b.id"),
        "a bucket policy moves to another bucket": swap_for(bucket_policy, bucket=f"@bucket_{key}-b.id"),
        "a record's address": edit(record("address"), records=["192.0.2.2"]),
        "two types of record with one name": drop_one_of(
            record("dual"), type="AAAA", records=["2001:db8::1"]
        ),
        "weighted records that differ in case": drop_one_of(weighted, setIdentifier="BLUE"),
        "one relative name in two zones": drop_one_of(
            edited(record(""), name="www"), zoneId=f"@zone_{key}-b.zoneId"
        ),
        "two subscriptions to one topic": drop_one_of(subscription, endpoint=f"@queue_{key}-b.arn"),
        "a key is renamed": swap_for(resource("kms.Key", description="files")),
    }


def test_harmless_changes_raise_no_alarm(declared):
    key = f"calm-{declared.language}"
    cases = changes(key)

    def version(side):
        program = owners(key) | owners(f"{key}-b")
        for number, sides in enumerate(cases.values()):
            text = (
                json.dumps(sides[side])
                .replace('"@own', f'"@c{number}-own')
                .replace('"@it.', f'"@c{number}-it.')
            )
            program |= {f"c{number}-{name}": it for name, it in json.loads(text).items()}
        return program

    declared.up(version(0))
    declared.declare(version(1))
    code, output = declared.ferrule("preview")
    assert (code, "-object" in output) == (0, False), output
    outcome = declared.up(version(1))
    assert outcome.warnings == []
    changed = {name.partition("-")[0] for op, name in outcome.steps if op != "same"}
    assert [case for number, case in enumerate(cases) if f"c{number}" not in changed] == []
    assert len(cases) >= 30
    declared.assert_clean()
