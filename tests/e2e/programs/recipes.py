"""One object, chosen and shaped by the JSON in the variable RECIPE."""

import json
import os

import pulumi
import pulumi_kubernetes as k8s

recipe = json.loads(os.environ["RECIPE"])
version = recipe.get("version", 1)
group = recipe["group"]

annotations = {"pulumi.com/skipAwait": "true", **recipe.get("annotations", {})}
if "padding" in recipe:
    annotations["padding"] = "x" * recipe["padding"]
metadata = {"name": recipe.get("name"), "annotations": annotations}

opts = pulumi.ResourceOptions(
    replace_on_changes=recipe.get("replaceOnChanges"),
    ignore_changes=recipe.get("ignoreChanges"),
    delete_before_replace=recipe.get("deleteBeforeReplace"),
)
if recipe.get("explicitClientSide"):
    opts.provider = k8s.Provider("client-side", enable_server_side_apply=False)


def definition(name, kind, spec_schema, opts=None):
    schema = {"type": "object", "properties": {"spec": spec_schema}}
    return k8s.apiextensions.v1.CustomResourceDefinition(
        name,
        metadata={"name": f"{kind.lower()}s.{group}"},
        spec={
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [
                {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
            ],
        },
        opts=opts,
    )


if recipe["kind"] == "Deployment":
    labels = {"app": "nginx"}
    pod = {"containers": [{"name": "nginx", "image": f"nginx:1.{version}"}]}
    k8s.apps.v1.Deployment(
        "subject",
        metadata=metadata,
        spec={
            "replicas": recipe.get("replicas", 1),
            "selector": {"match_labels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
        opts=opts,
    )
elif recipe["kind"] == "Monitor":
    image = {
        "type": "string",
        "x_kubernetes_validations": [{"rule": "self == oldSelf", "message": "is immutable"}],
    }
    opts.depends_on = [definition("monitors", "Monitor", {"type": "object", "properties": {"image": image}})]
    spec = {"image": f"prometheus:v{version}"}
    k8s.apiextensions.CustomResource(
        "subject", f"{group}/v1", "Monitor", metadata=metadata, spec=spec, opts=opts
    )
elif recipe["kind"] == "CustomResourceDefinition":
    text = f"Version {version} of one generated setting. " * 6
    fields = {f"field{n}": {"type": "string", "description": text} for n in range(recipe["fields"])}
    definition("subject", "Giant", {"type": "object", "properties": fields}, opts)
