"""Providers and versions of invokes."""

import pulumi
from lab import Group, Provider
from pulumi import ResourceOptions

provider = Provider("p")
group = Group("g", ResourceOptions(providers=[provider]))
base = pulumi.InvokeOptions(version="1.0.0", plugin_download_url="https://example.com")
pulumi.runtime.invoke(
    "lab:index:explicit", {}, pulumi.InvokeOptions.merge(base, pulumi.InvokeOptions(provider=provider))
)
pulumi.runtime.invoke("lab:index:inherited", {}, pulumi.InvokeOptions(parent=group))
pulumi.runtime.invoke_output(
    "lab:index:merged", {}, pulumi.InvokeOutputOptions.merge(base, pulumi.InvokeOutputOptions(parent=group))
)
converted = pulumi.InvokeOptions.from_resource_options(ResourceOptions(provider=provider))
pulumi.export("async", pulumi.runtime.invoke_async("lab:index:later", {"n": 1}, converted))
