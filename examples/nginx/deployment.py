from ferrule import CustomResource, ResourceOptions


def nginx(replicas: int) -> CustomResource:
    labels = {"app": "nginx"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "nginx", "image": "nginx:1.27"}]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": pod}
    return CustomResource(
        "kubernetes:apps/v1:Deployment",
        "nginx",
        {"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec},
        ResourceOptions(replace_on_changes=[".spec.replicas"]),
    )
