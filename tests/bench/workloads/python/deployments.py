"""N typed Kubernetes Deployments built from Args classes."""

import os

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta


def container(name: str, port: int) -> core.ContainerArgs:
    probe = core.ProbeArgs(http_get=core.HTTPGetActionArgs(path="/healthz", port=port), period_seconds=10)
    return core.ContainerArgs(
        name=name,
        image=f"registry.example/{name}:1.2.3",
        args=["--port", str(port)],
        ports=[core.ContainerPortArgs(name=name, container_port=port)],
        env=[core.EnvVarArgs(name=f"VAR_{k}", value=f"value-{k}") for k in range(8)],
        resources=core.ResourceRequirementsArgs(
            requests={"cpu": "100m", "memory": "128Mi"}, limits={"cpu": "1", "memory": "512Mi"}
        ),
        liveness_probe=probe,
        readiness_probe=probe,
        volume_mounts=[core.VolumeMountArgs(name="config", mount_path="/etc/app", read_only=True)],
    )


for i in range(int(os.environ["N"])):
    name = f"app-{i}"
    labels = {"app": name, "tier": "web"}
    apps.Deployment(
        name,
        metadata=meta.ObjectMetaArgs(name=name, namespace="default", labels=labels),
        spec=apps.DeploymentSpecArgs(
            replicas=3,
            selector=meta.LabelSelectorArgs(match_labels=labels),
            template=core.PodTemplateSpecArgs(
                metadata=meta.ObjectMetaArgs(labels=labels),
                spec=core.PodSpecArgs(
                    containers=[container("web", 8080), container("proxy", 9090)],
                    volumes=[
                        core.VolumeArgs(name="config", config_map=core.ConfigMapVolumeSourceArgs(name=name))
                    ],
                ),
            ),
        ),
    )
