"""`same-object` and `ferrule:keep` on a real API server, with the real provider."""

import json
import re
import shlex
import uuid
from pathlib import Path

import pytest
from support import Engine, Stack
from support.cluster import kubernetes_provider


class Objects:
    def __init__(self, stack, cluster):
        self.stack, self.cluster, self.name = stack, cluster, f"t{uuid.uuid4().hex[:8]}"

    def up(self, objects, **options):
        self.stack.env["OBJECTS"] = json.dumps(objects)
        return self.stack.up(**options)

    def named(self, suffix="", **metadata):
        return {"metadata": {"name": self.name + suffix, **metadata}}

    def live(self, suffix="", namespace="default"):
        return self.cluster.get(f"api/v1/namespaces/{namespace}/configmaps/{self.name}{suffix}")

    def refusal(self, objects):
        """The message with which `pulumi up` stops, twice over."""
        for _ in range(2):
            outcome = self.up(objects, check=False)
            messages = [it for it in outcome.messages("error") if "same-object" in it]
            assert outcome.code != 0 and messages, outcome.output
        return messages[0]

    def assert_clean(self):
        assert self.stack.preview("--expect-no-changes").warnings == []


@pytest.fixture
def objects(cluster, tmp_path):
    with Stack(Engine.current(), tmp_path, packages=(), plugins=[kubernetes_provider()]) as stack:
        stack.env["KUBECONFIG"] = str(cluster.kubeconfig)
        stack.use(Path(__file__).parent / "programs/named.py")
        yield Objects(stack, cluster)


def test_a_rename_deletes_the_object_without_ferrule(objects):
    objects.up({"old": objects.named()}, sdk="official")
    objects.up({"new": objects.named()}, sdk="official")
    assert objects.live() is None


def test_a_rename_is_refused_until_it_has_the_alias(objects):
    objects.up({"old": objects.named()})
    before = objects.live()
    renamed = objects.named(namespace="default")
    alias = re.search(r"aliases=\[(.*?)\]", objects.refusal({"new": renamed}))[1]
    assert objects.live() == before
    objects.up({"new": renamed | {"aliases": [alias]}})
    assert objects.live()["metadata"]["uid"] == before["metadata"]["uid"]
    objects.assert_clean()


@pytest.mark.parametrize("shifted", ["b", "cab"])
def test_a_shift_is_refused(objects, shifted):
    objects.up({f"item-{index}": objects.named(key) for index, key in enumerate("ab")})
    before = [objects.live(key) for key in "ab"]
    objects.refusal({f"item-{index}": objects.named(key) for index, key in enumerate(shifted)})
    assert [objects.live(key) for key in "ab"] == before


def test_removing_one_of_two_declarations_is_mended_in_the_state(objects):
    objects.up({"first": objects.named(), "second": objects.named() | {"waits": True}}, sdk="official")
    message = objects.refusal({"first": objects.named()})
    command = re.search("`pulumi (state delete .*?)`", message)[1]
    objects.stack.cli(*shlex.split(command), "--stack", "dev", "--yes")
    objects.up({"first": objects.named()})
    assert objects.live()
    objects.assert_clean()


def test_the_namespace_of_the_kubeconfig_counts(objects):
    kubeconfig = json.loads(objects.cluster.kubeconfig.read_text())
    kubeconfig["contexts"][0]["context"]["namespace"] = "kube-public"
    (objects.stack.folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    objects.stack.env["KUBECONFIG"] = str(objects.stack.folder / "kubeconfig")

    objects.up({"old": objects.named(namespace="default")})
    objects.up({"new": objects.named()})
    assert objects.live() is None
    assert objects.live(namespace="kube-public")

    objects.refusal({"newer": objects.named()})
    assert objects.live(namespace="kube-public")


def test_patches_and_other_namespaces_raise_no_alarm(objects):
    def patch(key):
        return objects.named() | {"class": "ConfigMapPatch", "data": {key: "set"}, "waits": True}

    kept = {"settings": objects.named() | {"data": {"own": "set"}}}
    others = {
        "public": objects.named(namespace="kube-public"),
        "leased": objects.named() | {"provider": {"namespace": "kube-node-lease"}},
        "secret": objects.named() | {"class": "Secret"},
    }
    assert objects.up(kept | {"one": patch("a"), "two": patch("b")} | others | {"auto": {}}).warnings == []
    assert objects.up(kept | {"three": patch("c"), "generated": {}}).warnings == []
    assert objects.live()["data"] == {"own": "set", "c": "set"}
    assert objects.live(namespace="kube-public") is None


def test_stateful_keeps_a_namespace_and_not_a_config_map(objects):
    objects.stack.cli("config", "set", "--stack", "dev", "--path", "ferrule:keep[0]", "@stateful")
    space = {"space": objects.named() | {"class": "Namespace"}}
    objects.up(space | {"settings": objects.named()})
    objects.up(space)
    assert objects.live() is None
    assert "`@stateful` in ferrule:keep" in objects.up({}, check=False).output
    assert objects.cluster.get(f"api/v1/namespaces/{objects.name}")["status"]["phase"] == "Active"
