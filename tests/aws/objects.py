"""One object of each type with a fixed identity, and the call that shows whether moto has it."""

import json
from dataclasses import dataclass

ACCOUNT, REGION = "123456789012", "us-east-1"


@dataclass(frozen=True)
class Object:
    resource: dict
    #: The service, the method and its arguments. The response has `text` as long as the object exists.
    call: tuple
    text: str

    def exists(self, moto):
        service, method, arguments = self.call
        return self.text in (moto.ask(service, method, **arguments) or "")


def resource(cls, **inputs):
    """As `programs/declared.*` reads it. `@name.output` is an output, and `@name` the resource itself."""
    return {"class": cls, "inputs": inputs}


def document(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


TRUST = document(Principal={"Service": "s3.amazonaws.com"}, Action="sts:AssumeRole")
READ = document(Sid="Marked", Action="s3:GetObject", Resource="*")
OPEN = document(Sid="Marked", Principal={"AWS": f"arn:aws:iam::{ACCOUNT}:root"}, Action="*", Resource="*")
#: AWS refuses to create these twice. For the other types, a second creation takes over the first object.
REFUSE_DUPLICATES = {"iam-Role", "iam-User", "iam-Group", "s3-Bucket", "cloudwatch-LogGroup"}


def owners(key):
    """What the objects of `key` belong to."""
    return {
        f"role_{key}": resource("iam.Role", name=key, assumeRolePolicy=TRUST),
        f"user_{key}": resource("iam.User", name=key),
        f"group_{key}": resource("iam.Group", name=key),
        f"policy_{key}": resource("iam.Policy", name=key, policy=READ),
        f"bucket_{key}": resource("s3.Bucket", bucket=key),
        f"queue_{key}": resource("sqs.Queue", name=key),
        f"topic_{key}": resource("sns.Topic", name=key),
        f"zone_{key}": resource("route53.Zone", name=f"{key}.test"),
        f"rule_{key}": resource("cloudwatch.EventRule", name=key, scheduleExpression="rate(1 day)"),
        f"images_{key}": resource("ecr.Repository", name=key),
        f"secret_{key}": resource("secretsmanager.Secret", name=key),
    }


def objects(key, zone_id=None):
    """By the class's name. `key` makes them differ from those of any other key."""
    return _iam(key) | _s3(key) | _messaging(key) | _others(key, zone_id)


def _one(cls, inputs, service, method, arguments, text):
    return {cls.replace(".", "-"): Object(resource(cls, **inputs), (service, method, arguments), text)}


def _iam(key):
    found, own = {}, f"{key}-own"
    for kind in ("Role", "User", "Group"):
        word = kind.lower()
        named = {"name": own} | ({"assumeRolePolicy": TRUST} if kind == "Role" else {})
        found |= _one(f"iam.{kind}", named, "iam", f"get_{word}", {f"{kind}Name": own}, own)
        holder, listing = {word: f"@{word}_{key}.name"}, {f"{kind}Name": key}
        attached = holder | {"policyArn": f"@policy_{key}.arn"}
        found |= _one(
            f"iam.{kind}PolicyAttachment", attached, "iam", f"list_attached_{word}_policies", listing, key
        )
        inline = holder | {"name": "inline", "policy": READ}
        found |= _one(f"iam.{kind}Policy", inline, "iam", f"list_{word}_policies", listing, "inline")
    return found


def _s3(key):
    def setting(cls, method, text, **inputs):
        arguments = {"Bucket": inputs.get("bucket", key)}
        return _one(f"s3.{cls}", {"bucket": f"@bucket_{key}.id"} | inputs, "s3", method, arguments, text)

    encrypted = {"applyServerSideEncryptionByDefault": {"sseAlgorithm": "aws:kms"}}
    expiry = {"id": "expiry", "status": "Enabled", "filter": {"prefix": "tmp/"}, "expiration": {"days": 1}}
    told = {"topicArn": f"@topic_{key}.arn", "events": ["s3:ObjectCreated:*"]}
    copied = {"id": "copy", "status": "Enabled", "destination": {"bucket": f"@bucket_{key}.arn"}}
    return (
        _one("s3.Bucket", {"bucket": f"{key}-own"}, "s3", "list_buckets", {}, f'"{key}-own"')
        | setting("BucketObjectv2", "list_objects_v2", "new.txt", key="new.txt", content="text")
        | setting("BucketObject", "list_objects_v2", "old.txt", key="old.txt", content="text")
        | setting("BucketPolicy", "get_bucket_policy", "Marked", policy=OPEN)
        | setting(
            "BucketVersioning",
            "get_bucket_versioning",
            "Enabled",
            versioningConfiguration={"status": "Enabled"},
        )
        | setting("BucketPublicAccessBlock", "get_public_access_block", "true", blockPublicAcls=True)
        | setting(
            "BucketServerSideEncryptionConfiguration", "get_bucket_encryption", "aws:kms", rules=[encrypted]
        )
        | setting(
            "BucketLifecycleConfiguration", "get_bucket_lifecycle_configuration", "expiry", rules=[expiry]
        )
        | setting(
            "BucketCorsConfiguration",
            "get_bucket_cors",
            "GET",
            corsRules=[{"allowedMethods": ["GET"], "allowedOrigins": ["*"]}],
        )
        | setting(
            "BucketOwnershipControls",
            "get_bucket_ownership_controls",
            "ObjectWriter",
            rule={"objectOwnership": "ObjectWriter"},
        )
        | setting(
            "BucketWebsiteConfiguration",
            "get_bucket_website",
            "home.html",
            indexDocument={"suffix": "home.html"},
        )
        | setting(
            "BucketLogging", "get_bucket_logging", "log/", targetBucket="access-logs", targetPrefix="log/"
        )
        | setting(
            "BucketNotification", "get_bucket_notification_configuration", "ObjectCreated", topics=[told]
        )
        | setting(
            "BucketReplicationConfig",
            "get_bucket_replication",
            "copy",
            bucket=f"{key}-copied",
            role=f"@role_{key}.arn",
            rules=[copied],
        )
    )


def _messaging(key):
    own, topic = f"{key}-own", {"TopicArn": f"arn:aws:sns:{REGION}:{ACCOUNT}:{key}"}
    queue = {"QueueUrl": key, "AttributeNames": ["All"]}
    subscribed = {"topic": f"@topic_{key}.arn", "protocol": "sqs", "endpoint": f"@queue_{key}.arn"}
    target = {"rule": f"@rule_{key}.name", "targetId": "jobs", "arn": f"@queue_{key}.arn"}
    rule = {"name": own, "scheduleExpression": "rate(1 day)"}
    return (
        _one("sqs.Queue", {"name": own}, "sqs", "get_queue_url", {"QueueName": own}, own)
        | _one(
            "sqs.QueuePolicy",
            {"queueUrl": f"@queue_{key}.url", "policy": OPEN},
            "sqs",
            "get_queue_attributes",
            queue,
            "Marked",
        )
        | _one("sns.Topic", {"name": own}, "sns", "list_topics", {}, f':{own}"')
        | _one(
            "sns.TopicPolicy",
            {"arn": f"@topic_{key}.arn", "policy": OPEN},
            "sns",
            "get_topic_attributes",
            topic,
            "Marked",
        )
        | _one("sns.TopicSubscription", subscribed, "sns", "list_subscriptions_by_topic", topic, "sqs")
        | _one("cloudwatch.EventRule", rule, "events", "describe_rule", {"Name": own}, own)
        | _one("cloudwatch.EventTarget", target, "events", "list_targets_by_rule", {"Rule": key}, "jobs")
    )


def _others(key, zone_id):
    own, images = f"{key}-own", {"repositoryName": key}
    parameter = {"name": own, "type": "String", "value": "one", "overwrite": True}
    record = {"zoneId": f"@zone_{key}.zoneId", "name": f"www.{key}.test", "type": "A", "ttl": 60}
    record |= {"records": ["192.0.2.1"], "allowOverwrite": True}
    alarm = {"name": own, "namespace": "shop", "metricName": "errors", "statistic": "Sum", "period": 60}
    alarm |= {"evaluationPeriods": 1, "threshold": 1, "comparisonOperator": "GreaterThanThreshold"}
    selection = {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 9}
    expiry = json.dumps(
        {"rules": [{"rulePriority": 1, "selection": selection, "action": {"type": "expire"}}]}
    )
    repository = {"repository": f"@images_{key}.name"}
    return (
        _one("ssm.Parameter", parameter, "ssm", "get_parameter", {"Name": own}, own)
        | _one(
            "cloudwatch.LogGroup",
            {"name": own},
            "logs",
            "describe_log_groups",
            {"logGroupNamePrefix": own},
            own,
        )
        | _one(
            "route53.Record",
            record,
            "route53",
            "list_resource_record_sets",
            {"HostedZoneId": zone_id},
            "www.",
        )
        | _one("cloudwatch.MetricAlarm", alarm, "cloudwatch", "describe_alarms", {"AlarmNames": [own]}, own)
        | _one("ecs.Cluster", {"name": own}, "ecs", "describe_clusters", {"clusters": [own]}, '"ACTIVE"')
        | _one(
            "ecr.RepositoryPolicy",
            repository | {"policy": OPEN},
            "ecr",
            "get_repository_policy",
            images,
            "Marked",
        )
        | _one(
            "ecr.LifecyclePolicy",
            repository | {"policy": expiry},
            "ecr",
            "get_lifecycle_policy",
            images,
            "expire",
        )
        | _one(
            "secretsmanager.SecretPolicy",
            {"secretArn": f"@secret_{key}.arn", "policy": OPEN},
            "secretsmanager",
            "get_resource_policy",
            {"SecretId": key},
            "Marked",
        )
    )
