"""Common Kubernetes objects. See support/verdicts.py for `CHANGES`."""

import json
import os

import pulumi
import pulumi_kubernetes as k8s

CHANGES = json.loads(os.environ.get("CHANGES", "{}"))
GROUP = "objects.example.com"

#: The default provider has no `namespace`, so the kubeconfig's applies.
public = k8s.Provider("public", namespace="kube-public", enable_config_map_mutable=True)


def make(cls, label, /, metadata=None, opts=None, **arguments):
    change = dict(CHANGES.get(label, {}))
    base = {"namespace": "default", "annotations": {"pulumi.com/skipAwait": "true"}}
    metadata = base | (metadata or {}) | change.pop("metadata", {})
    return cls(label, metadata=metadata, opts=opts, **arguments | change)


def workload(label):
    """The arguments of a spec that runs one container."""
    change = CHANGES.pop(label, {})
    labels = {"app": change.get("app", label)}
    pod = {"containers": [{"name": "web", "image": change.get("image", "nginx:1")}]}
    return {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}


def job(label, **metadata):
    pod = workload(label)["template"]["spec"] | {"restartPolicy": "Never"}
    make(k8s.batch.v1.Job, label, metadata, spec={"template": {"spec": pod}})


def custom(label, kind, scope, **metadata):
    schema = {"openAPIV3Schema": {"type": "object", "x_kubernetes_preserve_unknown_fields": True}}
    definition = k8s.apiextensions.v1.CustomResourceDefinition(
        f"{label}-kind",
        metadata={"name": f"{kind.lower()}s.{GROUP}"},
        spec={
            "group": GROUP,
            "scope": scope,
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    )
    opts = pulumi.ResourceOptions(depends_on=[definition])
    arguments = {"api_version": f"{GROUP}/v1", "kind": kind, "spec": {"size": 1}}
    make(k8s.apiextensions.CustomResource, label, metadata, opts, **arguments)


for name in ("image", "selector"):
    make(k8s.apps.v1.Deployment, name, spec=workload(name))
job("job")
make(k8s.core.v1.ConfigMap, "settings", data={"a": "1"})
make(k8s.core.v1.ConfigMap, "named", {"name": "named"}, data={"a": "1"})
make(
    k8s.core.v1.ConfigMap,
    "mutable",
    {"namespace": None},
    pulumi.ResourceOptions(provider=public),
    data={"a": "1"},
)
make(k8s.core.v1.Secret, "token", string_data={"a": "1"})
for name in ("port", "address"):
    make(k8s.core.v1.Service, name, spec={"ports": [{"port": 80}]})
for name in ("account", "moved", "ambient"):
    make(k8s.core.v1.ServiceAccount, name)
make(k8s.core.v1.Namespace, "space", {"namespace": None})
make(k8s.rbac.v1.ClusterRole, "role", {"namespace": None}, rules=[])
reference = {"api_group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"}
make(k8s.rbac.v1.RoleBinding, "binding", role_ref=reference)
custom("widget", "Widget", "Namespaced")
custom("global", "Region", "Cluster")
job("unready", annotations={"pulumi.com/skipAwait": "true", "pulumi.com/replaceUnready": "true"})
