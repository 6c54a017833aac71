"""Resources and functions of a parameterized package."""

import base64

import pulumi
from pulumi import CustomResource, ResourceOptions


def package():
    parameter = base64.b64encode(b"schema").decode()
    return pulumi.runtime.register_package("base", "1.0.0", "https://example.com", "made", "2.0.0", parameter)


provider = pulumi.ProviderResource("made", "p", {}, None, package_ref=package())
CustomResource(
    "made:index:Thing",
    "a",
    {"n": 1},
    ResourceOptions(version="2.0.0", provider=provider),
    package_ref=package(),
)
CustomResource("made:index:Thing", "read", {}, ResourceOptions(id="x"), package_ref=package())
pulumi.export("result", pulumi.runtime.invoke("made:index:echo", {"n": 1}, package_ref=package()).value)
