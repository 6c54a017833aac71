"""`ferrule drift`, the refresh in `ferrule up`, and `--show-values`, on the real engine."""

import json

import pytest
from support import reveal, secret
from support.recipes import ferrule, findings

IMAGE = "containers[name=app].image"


def estate(*, edited):
    size, password = (2, "hunter-new") if edited else (1, "hunter-old")
    containers = json.dumps([{"name": "app", "image": f"app:{size}", "memory": size}], indent=size)
    return [
        {
            "name": "table",
            "inputs": {"capacity": 5, "size": size},
            "ignoreChanges": ["capacity", "tags.robot"],
        },
        {
            "name": "task",
            "inputs": {"containers": containers},
            "ignoreChanges": [IMAGE],
            "route": "transform",
        },
        {"name": "quiet", "inputs": {"versioning": "on"}, "ignoreChanges": ["versioning"]},
        {"name": "server", "inputs": {"key": size, "disk": 1}, "ignoreChanges": ["disk"]},
        {
            "name": "vault",
            "inputs": {
                "size": size,
                "login": {"$secret": {"hunter-key": password}},
                "copy": f"is {password}",
            },
            "ignoreChanges": ["login.h*"],
        },
        {"name": "plain", "inputs": {"size": size}},
    ]


@pytest.fixture
def stack(things, current_engine):
    """The estate is deployed, others have changed it, and the program has been edited."""
    with things(current_engine) as stack:
        stack.read_state()
        stack.provider.rules = {"*": {"forceNew": ["key"]}}
        stack.declare(*estate(edited=False)).up()
        live = stack.provider.live
        live["table-1"]["capacity"] = 50
        live["task-1"]["containers"] = json.dumps([{"name": "app", "image": "from-ci", "memory": 1}])
        live["quiet-1"]["versioning"] = "off"
        live["server-1"]["disk"] = 9
        live["vault-1"]["login"] = secret({"hunter-key": "hunter-live"})
        yield stack.declare(*estate(edited=True))


def step(plan, name):
    return next(
        it for it in plan["steps"] if it["name"] == name and it["op"] in ("same", "update", "replace")
    )


def test_drift_and_preview_show_what_is_hidden_and_change_nothing(stack):
    before = stack.export()
    text = ferrule(stack, "drift", "--json", "--show-values")
    report = json.loads(text)
    assert findings(report) == {
        "capacity": ["drifted!"],
        "tags.robot": ["unmatched"],
        IMAGE: ["masked", "drifted!"],
        "versioning": ["drifted"],
        "disk": ["drifted!"],
        "login.h*": ["masked", "drifted!"],
    }
    values = {
        it["path"]: [(f["old"], f["new"]) for f in it["findings"] if "old" in f] for it in report["paths"]
    }
    assert values[IMAGE] == [('"app:1"', '"app:2"'), ('"app:1"', '"from-ci"')]
    assert values["login.h*"] == [("[secret]", "[secret]")] * 2
    assert "hunter" not in text

    markdown = ferrule(stack, "drift", "--markdown")
    assert "6 ignored paths, 2 masked, 5 drifted, 4 to be reverted, 1 unmatched" in markdown
    assert "from-ci" not in markdown

    text = ferrule(stack, "preview", "--json", "--show-values")
    plan = json.loads(text)
    assert step(plan, "task")["values"] == [{"place": "containers[0].memory", "old": "1", "new": "2"}]
    assert {"place": "copy", "old": '"is [secret]"', "new": '"is [secret]"'} in step(plan, "vault")["values"]
    assert "hunter" not in text
    for name, path in [("table", "capacity"), ("task", IMAGE), ("vault", "login.h*")]:
        assert any(
            it.startswith(f"sent from the state: the ignored `{path}`") for it in step(plan, name)["reasons"]
        )
    assert "not ignored: the replacement takes the program's `disk`" in step(plan, "server")["reasons"]
    assert step(plan, "quiet")["reasons"] == []
    assert stack.export() == before


def test_up_refreshes_what_has_ignored_paths_and_changes_and_only_after_consent(stack):
    before = stack.export()
    shown = ferrule(stack, "up", status=2)
    assert "refreshed: the ignored `capacity` has changed in the cloud, and keeps its live value" in shown
    assert stack.export() == before

    ferrule(stack, "up", "--yes")
    live = stack.provider.live
    assert set(stack.provider.reads) == {"table-1", "task-1", "server-1", "vault-1"}
    assert live["table-1"] == {"capacity": 50, "size": 2}
    assert json.loads(live["task-1"]["containers"]) == [{"name": "app", "image": "from-ci", "memory": 2}]
    assert reveal(live["vault-1"]["login"]) == {"hunter-key": "hunter-live"}
    assert stack.resources()["quiet"]["inputs"] == {"versioning": "on"}


def test_a_refresh_that_would_cost_a_kept_resource_is_never_written(stack):
    before = stack.export()
    del stack.provider.live["table-1"]
    stack.provider.live["vault-1"]["key"] = "changed by hand"
    result = json.loads(ferrule(stack, "up", "--yes", "--json", "--keep=table", "--keep=vault", status=3))
    assert {it["name"]: it["outcome"] for it in result["gate"]["stopped"]} == {
        "table": "replace",
        "vault": "replace",
    }
    assert stack.export() == before


@pytest.mark.slow
def test_an_update_that_the_preview_missed_waits_for_a_refresh(things, current_engine):
    with things(current_engine) as stack:
        program = """import os, pulumi
size = 1 if pulumi.runtime.is_dry_run() else int(os.environ["SIZE"])
options = pulumi.ResourceOptions(ignore_changes=["capacity"])
pulumi.CustomResource("lab:index:Thing", "table", {"capacity": 5, "size": size}, options)"""
        stack.write({"__main__.py": program})
        stack.up(env={"SIZE": "1"})
        stack.provider.live["table-1"]["capacity"] = 50
        stack.env["SIZE"] = "2"
        ferrule(stack, "up", "--yes")
        assert stack.provider.live["table-1"] == {"capacity": 50, "size": 2}


@pytest.mark.slow
def test_an_unknown_under_a_path_may_replace_and_deploys_under_a_plan(things, current_engine):
    def estate(key):
        text = {"$id": "source", "in": '{"source": "ID", "owner": "program"}'}
        watcher = {"name": "watcher", "inputs": {"policy": text}, "ignoreChanges": ["policy.owner"]}
        return {"name": "source", "inputs": {"key": key}}, watcher | {"replaceOnChanges": ["policy.source"]}

    with things(current_engine) as stack:
        stack.read_state()
        stack.provider.rules = {"*": {"forceNew": ["key"]}}
        ferrule(stack.declare(*estate(1)), "up", "--yes")
        stack.provider.live["watcher-1"]["policy"] = '{"source": "source-1", "owner": "robot"}'

        watcher = step(json.loads(ferrule(stack.declare(*estate(2)), "preview", "--json")), "watcher")
        assert (watcher["op"], watcher["mayReplace"]) == ("replace", True)
        assert "--run-program" in ferrule(stack, "preview", "--", "--refresh", "--run-program", status=1)
        ferrule(stack, "up", "--yes")
        assert json.loads(stack.provider.live["watcher-2"]["policy"]) == {
            "source": "source-2",
            "owner": "robot",
        }
