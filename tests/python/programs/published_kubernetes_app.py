"""A deployment with its service, secret and custom resource."""

import pulumi_kubernetes as k8s
from lab import show
from pulumi import Output, ResourceOptions
from pulumi_kubernetes.core import v1 as core

on = ResourceOptions(
    provider=k8s.Provider("cluster", kubeconfig=Output.secret("config"), enable_server_side_apply=True)
)
namespace = core.Namespace("app", opts=on)
labels = {"app.kubernetes.io/name": "web", "snake_label": "kept"}
secret = core.Secret("db", string_data={"pass_word": "p"}, metadata={"namespace": namespace.id}, opts=on)
container = core.ContainerArgs(
    name="web",
    image="nginx",
    ports=[{"container_port": 80}],
    env_from=[{"secretRef": {"name": secret.metadata.namespace}}],
    readiness_probe={"http_get": {"port": "http"}},
)
deployment = k8s.apps.v1.Deployment(
    "web",
    metadata=k8s.meta.v1.ObjectMetaArgs(labels=labels),
    spec={
        "replicas": 2,
        "selector": {"match_labels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
    },
    opts=on.merge(ResourceOptions(ignore_changes=["spec.replicas"])),
)
service = core.Service(
    "web",
    spec=core.ServiceSpecArgs(
        type=core.ServiceSpecType.LOAD_BALANCER,
        selector=deployment.spec.template.metadata.labels,
        ports=[{"port": 80, "target_port": 80}],
    ),
    opts=on,
)
k8s.apiextensions.CustomResource(
    "cert", api_version="example.com/v1", kind="Cert", spec={"dns_names": ["a"]}, opts=on
)
show("replicas", deployment.spec.replicas)
show("ports", service.spec.ports)
