"""Paths that need the prior state, under plain `pulumi up`."""

import json

import pytest
from support import Engine, reveal, secret

IMAGE = "containers[name=app].image"
APP, PROXY = {"name": "app", "image": "app:1"}, {"name": "proxy", "image": "proxy:1"}


def estate(*, edited):
    """The same path by every route. The edit puts a sidecar first, and changes the application."""
    containers = [PROXY, APP | {"image": "app:2", "memory": 2}] if edited else [APP]
    shared = {"inputs": {"containers": containers}, "ignoreChanges": [IMAGE]}
    text, new = json.dumps(containers), "new" if edited else "old"
    return [
        shared | {"name": "ruled", "type": "lab:index:Ruled", "route": "rule"},
        shared | {"name": "own"},
        shared | {"name": "transformed", "route": "transform"},
        shared | {"name": "transformation", "route": "transformation"},
        shared | {"name": f"{new}-name", "aliases": ["old-name"] * edited},
        {"name": new, "type": "lab:index:Box", "component": "local", "aliases": ["old"] * edited},
        shared | {"name": f"{new}-inside", "parent": new},
        shared
        | {"name": "remote", "type": "lab:index:Remote", "component": "remote", "route": "descendants"},
        shared | {"name": "json", "inputs": {"containers": text}},
        shared | {"name": "secret", "inputs": {"containers": {"$secret": text}}},
        shared | {"name": "successor", "replaceOnChanges": ["containers[name=app].memory"]},
        shared | {"name": "unwatched", "replaceOnChanges": ["containers[name=app].port"]},
        {"name": "source"},
        shared
        | {
            "name": "dependent",
            "route": "transform",
            "inputs": {
                "containers": [it | {"image": {"$id": "source", "in": it["image"]}} for it in containers]
            },
        },
        {
            "name": "keys",
            "inputs": {"tags": {"team": new, "*.example": new}, "policy": json.dumps({"a": new, "b": new})},
            "ignoreChanges": ['tags["robot:*"]', r'tags["\*.example"]', "policy.a"],
            "hideDiffs": ["tags.te*"],
        },
    ]


def test_live_values_stay_and_the_edits_beside_them_arrive(things, current_engine, language):
    with things(current_engine, language) as stack:
        stack.read_state()
        assert stack.declare(*estate(edited=False)).up().warnings == []
        live = stack.provider.live
        released = [APP | {"image": "from-ci"}]
        for inputs in live.values():
            if "containers" in inputs:
                inputs["containers"] = released
        live["json-1"]["containers"] = json.dumps(released)
        live["secret-1"]["containers"] = secret(json.dumps(released))
        live["keys-1"]["tags"]["robot:scanned"] = "yes"

        outcome = stack.declare(*estate(edited=True)).up("--refresh")
        state = stack.resources()
        assert {op for op, _ in stack.up().steps} == {"same"}

    expected = [PROXY, APP | {"image": "from-ci", "memory": 2}]
    lists = {id_: it["containers"] for id_, it in live.items() if isinstance(it.get("containers"), list)}
    names = ["ruled", "own", "transformed", "transformation", "old-name", "old-inside", "remote-child"]
    assert lists == dict.fromkeys(
        [f"{it}-1" for it in [*names, "unwatched", "dependent"]] + ["successor-2"], expected
    )
    assert json.loads(live["json-1"]["containers"]) == expected
    text = reveal(live["secret-1"]["containers"])
    assert (json.loads(text), live["secret-1"]["containers"]) == (expected, secret(text))
    assert live["keys-1"] == {
        "tags": {"team": "new", "*.example": "old", "robot:scanned": "yes"},
        "policy": '{"a":"old","b":"new"}',
    }
    assert state["keys"]["hideDiff"] == ["tags.team"]
    assert state["dependent"]["propertyDependencies"]["containers"] == [state["source"]["urn"]]
    assert stack.provider.ignored == {'tags["*.example"]', "authors*"}
    assert outcome.warnings == []


def refusal(stack):
    outcome = stack.up(check=False)
    assert (outcome.code != 0, outcome.calls) == (True, [])
    return "".join(outcome.messages("error"))


def test_a_path_stops_the_run_where_its_values_cannot_be_had(things, current_engine):
    with things(current_engine) as stack:
        message = refusal(stack.declare({"name": "a", "ignoreChanges": ['hosts["*.example.com"]']}))
        assert all(it in message for it in ["ferrule:readState", r"write `\*`", "[path-needs-state]"])

        stack.read_state()
        shared = {"name": "a", "inputs": {"containers": [APP]}, "ignoreChanges": [IMAGE]}
        assert "being imported" in refusal(stack.declare(shared | {"import": "a-0"}))
        twice = shared | {"inputs": {"containers": [APP, APP]}}
        assert "several with `name=app`" in refusal(stack.declare(twice))


@pytest.mark.slow
def test_an_old_cli_cannot_pass_the_state(things):
    with things(Engine.old()) as stack:
        stack.read_state()
        assert "update the Pulumi CLI" in refusal(stack.declare({"name": "a", "ignoreChanges": [IMAGE]}))


def test_a_shifted_index_stops_the_run_without_any_setting(things, engine):
    def web(*containers):
        return {"name": "web", "inputs": {"containers": containers}, "ignoreChanges": ["containers[0].image"]}

    with things(engine) as stack:
        stack.declare(web(APP)).up()
        message = refusal(stack.declare(web(PROXY, APP)))
        assert f"write `{IMAGE}`, and set ferrule:readState" in message
        assert "[shifted-index]" in message
        assert stack.declare(web(APP, PROXY)).up().ops == {"web": ["update"]}
