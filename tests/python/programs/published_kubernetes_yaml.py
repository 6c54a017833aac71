"""Manifests with transformations, and Helm in its remote form."""

import pulumi_kubernetes as k8s
from pulumi import Output, ResourceOptions, export


def rename(manifest, opts):
    manifest["metadata"]["namespace"] = "moved"
    opts.protect = True


group = k8s.yaml.ConfigGroup("manifests", yaml=["decoded by the provider"], transformations=[rename])
# Only the value: under the official SDK, its sources sometimes take in the other manifests.
export("data", group.get_resource("v1/ConfigMap", "settings", "moved").data)
k8s.helm.v3.Release(
    "cache",
    chart="redis",
    repository_opts={"repo": "https://example.com"},
    values={"snake_key": {"n": 1}},
    opts=ResourceOptions(depends_on=[group]),
)
k8s.helm.v4.Chart("remote", chart="nginx", values={"password": Output.secret("p")})
