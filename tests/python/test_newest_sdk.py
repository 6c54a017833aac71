"""Behaviour of the official SDK 3.281 that the installed one lacks, so the parity suite can't compare it."""

from support import ALL_FEATURES, Monitor
from support.script import run


def test_a_list_fits_a_union(tmp_path):
    body = """
from typing import Any, Optional, Sequence, Union
@pulumi.input_type
class Disk:
    disk_size: int = pulumi.property("diskSize")
@pulumi.input_type
class Args:
    free: pulumi.Input[Union[Sequence[str], Any]]
    one: Optional[pulumi.Input[Union[str, Sequence[Disk]]]]
    two: pulumi.Input[Union[Sequence[Disk], Sequence[str]]]
@pulumi.output_type
class Found:
    one: Union[str, Sequence[int]]
disks = [{"disk_size": 1}]
pulumi.CustomResource("lab:index:Thing", "a", Args(free=["x"], one=disks, two=disks))
print(pulumi.runtime.invoke("lab:index:echo", {"one": [1]}, typ=Found).value.one)
"""
    result = run(tmp_path, body)
    assert (result.code, result.stdout) == (0, "[1]\n"), result.output
    sent = result.monitor.registered()["a"]["object"]
    assert sent == {"free": ["x"], "one": [{"diskSize": 1}], "two": [{"disk_size": 1}]}


def test_existence_is_asked_of_the_provider_that_a_resource_would_get(tmp_path):
    body = """
own, listed = pulumi.ProviderResource("lab", "own"), pulumi.ProviderResource("lab", "listed")
other = pulumi.ProviderResource("other", "other")
for id_, options in {
    "both": dict(provider=own, providers=[listed]),
    "list": dict(providers=[other, listed]),
    "map": dict(provider=other, providers={"lab": listed}),
    "foreign": dict(provider=other),
}.items():
    pulumi.runtime.exists_resource(None, "lab:index:Thing", id_, {}, ResourceOptions(**options))
"""
    result = run(tmp_path, body, monitor=Monitor(features=ALL_FEATURES))
    asked = {
        it["id"]: it.get("provider", "").split("::")[-1] for it in result.monitor.requests("ExistsResource")
    }
    assert asked == {"both": "own-id", "list": "listed-id", "map": "listed-id", "foreign": ""}, result.output
