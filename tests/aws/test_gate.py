"""`plan --providers --keep` against the real preview, with the real AWS provider."""

import json
from pathlib import Path

import pytest
from support.verdicts import compare, plan, save_state

TAGS = {"tags": {"team": "red"}}
WRITABLE = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}

#: The preview decides which of them are destructive.
CHANGES = [
    ("vpc", TAGS),
    ("subnet-a", {"cidr_block": "10.0.9.0/24"}),
    ("firewall", {"description": "another"}),
    ("db", {"storage_encrypted": True}),
    ("gateway", TAGS),
    ("gateway", None),
    ("routes", TAGS),
    ("routes", None),
    ("web", TAGS),
    ("web", {"name": "front"}),
    ("reports", {"allocated_storage": 40}),
    ("reports", {"instance_class": "db.t3.large"}),
    ("reports", {"username": "other"}),
    ("reports", {"db_name": "other"}),
    ("bucket", {"force_destroy": True}),
    ("bucket", {"bucket": "estate-other"}),
    ("versioning", {"versioning_configuration": {"status": "Suspended"}}),
    ("bucket-policy", None),
    ("role", {"max_session_duration": 7200}),
    ("role", {"path": "/service/"}),
    ("policy", {"policy": json.dumps(WRITABLE)}),
    ("policy", {"description": "reads"}),
    ("user", {"path": "/people/"}),
    ("user", {"name": "other"}),
    ("user", None),
    ("topic", {"display_name": "News"}),
    ("topic", {"name": "other"}),
    ("subscription", {"raw_message_delivery": True}),
    ("queue", {"name": "other"}),
    ("jobs", {"visibility_timeout_seconds": 90}),
    ("jobs", {"name": "jobs.fifo", "fifo_queue": True}),
    ("jobs", TAGS),
    ("stream", {"retention_period": 48}),
    ("stream", {"shard_count": 2}),
    ("stream", {"name": "other"}),
    ("schedule", {"schedule_expression": "rate(2 hours)"}),
    ("schedule", {"event_bus_name": "other"}),
    ("schedule", {"name": "other"}),
    ("logs", {"retention_in_days": 30}),
    ("logs", {"log_group_class": "INFREQUENT_ACCESS"}),
    ("logs", {"region": "us-west-2"}),
    ("key", {"enable_key_rotation": True}),
    ("key", {"multi_region": True}),
    ("alias", {"name": "alias/other"}),
    ("secret", {"description": "token"}),
    ("secret", {"name": "other"}),
    ("parameter", {"value": "two"}),
    ("parameter", {"name": "other"}),
    ("parameter", {"tier": "Advanced"}),
    ("table", {"deletion_protection_enabled": True}),
    ("table", {"hash_key": "key", "attributes": [{"name": "key", "type": "S"}]}),
    ("table", {"name": "other"}),
    ("share", {"throughput_mode": "elastic"}),
    ("share", {"encrypted": True}),
    ("share", {"performance_mode": "maxIO"}),
    ("volume", {"size": 20}),
    ("volume", {"type": "gp3"}),
    ("volume", {"availability_zone": "us-east-1b"}),
    ("volume", {"encrypted": True}),
    ("images", {"image_tag_mutability": "IMMUTABLE"}),
    ("images", {"encryption_configurations": [{"encryption_type": "KMS"}]}),
    ("cluster", {"settings": [{"name": "containerInsights", "value": "enabled"}]}),
    ("cluster", {"name": "other"}),
    ("task", TAGS),
    ("task", {"cpu": "512"}),
    ("zone", {"comment": "public"}),
    ("zone", {"name": "other.test"}),
    ("record", {"ttl": 300}),
    ("record", {"name": "api.example.test"}),
]


@pytest.fixture(scope="module")
def estate(aws_stack):
    with aws_stack() as stack:
        stack.use(Path(__file__).with_name("estate.py"))
        stack.up("--parallel", "64", sdk="official")
        yield stack


def test_no_destructive_change_passes_and_most_harmless_ones_do(estate):
    found = compare(estate, CHANGES)
    types = {resource["type"] for resource in estate.resources().values()}
    print(f"\n{len(types)} types\n{found}")
    assert len(types) >= 25
    assert found.idle == []
    assert min(len(found.destructive), len(found.harmless)) >= 30
    assert [change for change, passes in found.destructive.items() if passes] == []
    # A dependent takes the ARN of the first three. The diffs of the others call AWS.
    stopped = [change.split()[0] for change, passes in found.harmless.items() if not passes]
    assert sorted(stopped) == sorted(["bucket", "policy", "topic", "stream", "stream", "table"])


def test_another_account_closes_the_gate_and_a_plan_never_reaches_the_endpoint(estate, moto):
    save_state(estate)
    requests = moto.log.read_text()
    code, ours = plan(estate, "--config", "aws:accessKey=other", "--keep", "jobs")
    assert code == 3
    assert "never shown its setting `accessKey`" in str(ours["gate"]["stopped"])
    assert moto.log.read_text() == requests


def test_what_the_official_sdk_deployed_shows_no_diff(estate):
    assert {op for op, _ in estate.preview(sdk="ferrule").steps} == {"same"}
