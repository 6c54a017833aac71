"""The Kubernetes recipe of the manual's page on sharing a resource, on a real API server."""

import json

from support import Engine, Stack
from support.cluster import kubernetes_provider
from support.recipes import edited, ferrule, findings, recipe

PATH = "apis/apps/v1/namespaces/default/deployments/web"
PHASE, REVISION = "rollouts.example.com/phase", "rollouts.example.com/revision"


def test_a_deployment_is_shared_with_an_autoscaler_ci_and_a_controller(cluster, tmp_path):
    # No controller runs here, so a Deployment never becomes ready.
    program = edited(
        recipe("A Deployment"), ('"team": "red"', '"team": "red", "pulumi.com/skipAwait": "true"')
    )
    with Stack(Engine.current(), tmp_path, packages=(), plugins=[kubernetes_provider()]) as stack:
        stack.env["KUBECONFIG"] = str(cluster.kubeconfig)
        stack.configure("ferrule:readState", "true")
        stack.write({"__main__.py": program})
        assert stack.up().warnings == []

        app, proxy = cluster.get(PATH)["spec"]["template"]["spec"]["containers"]
        released = {"containers": [app | {"image": "acme/web:from-ci"}, proxy]}
        cluster.patch(PATH, {"spec": {"replicas": 7}}, "autoscaler")
        cluster.patch(PATH, {"spec": {"template": {"spec": released}}}, "ci")
        cluster.patch(PATH, {"metadata": {"annotations": {PHASE: "stable", REVISION: "3"}}}, "controller")

        edits = [('"envoy:1"}]', '"envoy:2"}][::-1]'), ('"red"', '"blue"')]
        stack.write({"__main__.py": edited(program, *edits)})
        assert findings(json.loads(ferrule(stack, "drift", "--json"))) == {
            "spec.replicas": ["drifted!"],
            "spec.template.spec.containers[name=app].image": ["drifted!"],
            'metadata.annotations["rollouts.example.com/*"]': ["drifted!", "drifted"],
        }
        ferrule(stack, "up", "--yes")
        assert {op for op, _ in stack.preview().steps} == {"same"}

    live = cluster.get(PATH)
    containers = [(it["name"], it["image"]) for it in live["spec"]["template"]["spec"]["containers"]]
    assert containers == [("proxy", "envoy:2"), ("app", "acme/web:from-ci")]
    assert live["spec"]["replicas"] == 7
    assert [live["metadata"]["annotations"][key] for key in ("team", PHASE, REVISION)] == [
        "blue",
        "stable",
        "3",
    ]
