"""The recipes of the manual's Kubernetes page, on a real API server with the real provider."""

import json

import pytest

ANNOTATION_LIMIT = 262144


def uid(live):
    return live["metadata"]["uid"]


def image(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][0]["image"]


def warned(outcome, *words):
    """Whether one of Ferrule's warnings has all of `words`, in either language's spelling."""
    texts = [warning.lower().replace("_", "") for warning in outcome.warnings]
    return any(all(word.lower() in text for word in words) for text in texts)


def test_replicas_update_a_deployment_unless_they_are_watched(subject):
    subject.up(kind="Deployment", replicas=1)
    first = subject.live()
    name = first["metadata"]["name"]

    subject.up(replicas=2)
    scaled = subject.live(name)
    assert (uid(scaled), scaled["spec"]["replicas"]) == (uid(first), 2)

    outcome = subject.up(replicas=3, replaceOnChanges=[".spec.replicas"])
    replaced = subject.live()
    assert uid(replaced) != uid(first)
    assert replaced["spec"]["replicas"] == 3
    assert subject.live(name) is None
    assert outcome.warnings == []

    subject.up(version=2)
    updated = subject.live(replaced["metadata"]["name"])
    assert (uid(updated), image(updated)) == (uid(replaced), "nginx:1.2")


def test_an_immutable_field_fails_the_update_until_a_star_replaces(subject):
    subject.up(kind="Monitor")
    first = subject.live()
    name = first["metadata"]["name"]

    refused = subject.up(version=2, check=False)
    assert refused.code != 0
    assert "is immutable" in refused.output
    assert subject.live(name) == first

    subject.up(replaceOnChanges=["*"])
    replaced = subject.live()
    assert uid(replaced) != uid(first)
    assert replaced["spec"] == {"image": "prometheus:v2"}
    assert subject.live(name) is None


def test_the_replace_on_update_annotation_replaces_only_on_a_change(subject):
    subject.up(kind="Deployment")
    first = subject.live()

    subject.up(annotations={"pulumi.com/replaceOnUpdate": "true"})
    annotated = subject.live()
    assert uid(annotated) != uid(first), "adding the annotation is a change"

    assert subject.up().ops == {"subject": ["same"]}
    assert subject.live(annotated["metadata"]["name"]) == annotated

    subject.up(version=2)
    changed = subject.live()
    assert uid(changed) != uid(annotated)
    assert image(changed) == "nginx:1.2"


def test_a_fixed_name_collides_unless_the_old_object_is_deleted_first(subject):
    name = subject.unique
    subject.stack.configure("ferrule:checks", '{"kubernetes-name-collision": "warn"}')
    created = subject.up(kind="Deployment", name=name, replaceOnChanges=["spec.replicas"])
    first = subject.live(name)

    collided = subject.up(replicas=2, check=False)
    assert collided.code != 0
    assert "field conflict" in collided.output
    assert subject.live(name) == first

    mended = subject.up(deleteBeforeReplace=True)
    replaced = subject.live(name)
    assert uid(replaced) != uid(first)
    assert replaced["spec"]["replicas"] == 2

    assert warned(created, "subject", "deleteBeforeReplace")
    assert mended.warnings == []


def test_a_fixed_name_is_lost_when_the_change_only_adds_a_field(subject):
    name = subject.unique
    subject.stack.configure("ferrule:checks", '{"kubernetes-name-collision": "warn"}')
    subject.up(kind="Deployment", name=name, replaceOnChanges=["*"])
    first = subject.live(name)

    # The "creation" is applied to the old object, and only `same-object` stops its deletion.
    stopped = subject.up(annotations={"team": "web"}, check=False)
    assert stopped.code != 0 and "[same-object]" in stopped.output
    assert uid(subject.live(name)) == uid(first)

    subject.stack.configure("ferrule:checks", '{"kubernetes-name-collision": "warn", "same-object": "warn"}')
    lost = subject.up()
    assert subject.live(name) is None
    assert subject.state()["id"] == f"default/{name}"
    assert warned(lost, "subject", "deleteBeforeReplace")


def test_by_default_the_run_stops_before_the_object_is_lost(subject):
    name = subject.unique
    subject.up(kind="Deployment", name=name)
    first = subject.live(name)

    refused = subject.up(annotations={"pulumi.com/replaceOnUpdate": "true"}, check=False)
    assert refused.code != 0
    assert "[kubernetes-name-collision]" in refused.output
    assert "subject" not in refused.ops
    assert subject.live(name) == first


def test_ignored_replicas_keep_an_autoscalers_value_with_or_without_a_refresh(subject):
    name = subject.unique
    subject.up(kind="Deployment", name=name, replicas=1, ignoreChanges=[".spec.replicas"])
    first = subject.live(name)

    for version, flags in ((2, ()), (3, ("--refresh",))):
        subject.cluster.patch(
            f"{subject.path(name)}/scale", {"spec": {"replicas": 5 * version}}, "autoscaler"
        )
        subject.up(*flags, version=version)
        live = subject.live(name)
        assert (uid(live), image(live)) == (uid(first), f"nginx:1.{version}")
        assert live["spec"]["replicas"] == 5 * version


def test_a_large_definition_is_created_upgraded_and_then_left_alone(subject):
    created = subject.up(kind="CustomResourceDefinition", fields=2200)
    first = subject.live()
    name = first["metadata"]["name"]
    assert len(json.dumps(first["spec"], separators=(",", ":"))) > 512_000

    subject.up(version=2, fields=2201)
    upgraded = subject.live(name)
    fields = upgraded["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
    assert uid(upgraded) == uid(first)
    assert len(fields) == 2201
    assert all(field["description"].startswith("Version 2") for field in fields.values())

    assert subject.up().ops == {"subject": ["same"]}
    assert subject.live(name) == upgraded
    assert created.warnings == []


def test_annotations_past_the_limit_are_warned_of_refused_and_kept_out_of_state(subject):
    name = subject.unique
    room = ANNOTATION_LIMIT - len("pulumi.com/skipAwait" + "true" + "padding")
    at_the_limit = subject.up(kind="Deployment", name=name, padding=room)
    first = subject.live(name)

    refused = subject.up(version=2, padding=room + 1, check=False)
    assert refused.code != 0
    assert f"may not be more than {ANNOTATION_LIMIT} bytes" in refused.output
    assert subject.live(name) == first
    state = subject.state()
    assert image(state["inputs"]) == image(state["outputs"]) == "nginx:1.1"

    assert at_the_limit.warnings == []
    assert warned(refused, "subject", str(ANNOTATION_LIMIT + 1), str(ANNOTATION_LIMIT))


@pytest.mark.parametrize("chosen_by", ["config", "provider"])
def test_client_side_apply_of_a_large_object_is_warned_of(subject, chosen_by):
    if chosen_by == "config":
        subject.stack.configure("kubernetes:enableServerSideApply", "false")
    outcome = subject.up(
        kind="CustomResourceDefinition", fields=1200, explicitClientSide=chosen_by == "provider"
    )

    # Version 4 of the provider doesn't write the copy. `kubectl apply` and version 3 do.
    annotations = subject.live()["metadata"].get("annotations", {})
    assert "kubectl.kubernetes.io/last-applied-configuration" not in annotations
    assert warned(outcome, "subject", "last-applied-configuration", str(ANNOTATION_LIMIT), "server-side")
