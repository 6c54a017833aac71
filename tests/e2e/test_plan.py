"""`plan --providers --keep` against the real preview, with the real Kubernetes provider."""

import json
from pathlib import Path

import pytest
from support import Engine, Stack
from support.cluster import kubernetes_provider
from support.verdicts import compare, plan, save_state

DATA = {"data": {"a": "2"}}
ADMIN = {"api_group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "admin"}

#: The preview decides which of them are destructive.
CHANGES = [
    ("image", {"image": "nginx:2"}),
    ("selector", {"app": "other"}),
    ("job", {"image": "nginx:2"}),
    ("settings", DATA),
    ("named", DATA),
    ("mutable", DATA),
    ("token", {"string_data": {"a": "2"}}),
    ("port", {"spec": {"ports": [{"port": 8080}]}}),
    ("address", {"spec": {"ports": [{"port": 80}], "cluster_ip": "None"}}),
    ("account", {"automount_service_account_token": False}),
    ("moved", {"metadata": {"namespace": "kube-public"}}),
    ("space", {"metadata": {"labels": {"team": "red"}}}),
    ("role", {"rules": [{"api_groups": [""], "resources": ["pods"], "verbs": ["get"]}]}),
    ("binding", {"role_ref": ADMIN}),
    ("widget", {"spec": {"size": 2}}),
]


@pytest.fixture(scope="module")
def objects(cluster, tmp_path_factory):
    folder, plugins = tmp_path_factory.mktemp("objects"), [kubernetes_provider()]
    with Stack(Engine.current(), folder, packages=(), plugins=plugins) as stack:
        stack.env["KUBECONFIG"] = str(cluster.kubeconfig)
        stack.use(Path(__file__).parent / "programs/objects.py")
        # Without a cluster, this would make the provider call every object unchanged.
        stack.cli("config", "set", "--stack", "dev", "kubernetes:skipUpdateUnreachable", "true")
        stack.up()
        yield stack


def test_the_plan_has_the_previews_steps(objects):
    found = compare(objects, CHANGES)
    print(f"\n{found}")
    assert list(found.destructive.values()) == [False] * 8
    assert list(found.harmless.values()) == [True] * 7
    assert len(found.exact) == len(CHANGES)


def test_what_only_the_cluster_or_the_kubeconfig_knows_is_a_doubt(objects):
    save_state(objects)
    changes = {"ambient": {"metadata": {"namespace": None}}, "global": {"metadata": {"namespace": "other"}}}
    _, ours = plan(objects, env={"CHANGES": json.dumps(changes), "KUBECONFIG": "/another"})
    doubts = {step["name"]: "\n".join(step["reasons"]) for step in ours["steps"] if step["mayReplace"]}
    causes = {
        "ambient": "takes its `namespace` from the environment",
        "global": "whether the object's kind has namespaces",
        "unready": "`pulumi.com/replaceUnready`",
        "public": "never shown its setting `kubeconfig`, which changed",
        "mutable": "never shown its setting `kubeconfig`, which changed",
    }
    assert set(doubts) == set(causes)
    assert [name for name, cause in causes.items() if cause not in doubts[name]] == []
