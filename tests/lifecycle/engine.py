"""Runs scenarios on the real engine over raw gRPC, so that nothing an SDK adds is involved."""

import json
import re
import tempfile
from pathlib import Path

import grpc
from support import Engine, Stack
from support.values import SECRET, is_a, plain, rewrite, secret, struct

#: The simulator's kind for each of the engine's errors.
ERRORS = {
    "as part of replacing": "protected-dependent",
    "unable to replace resource": "protected-replace",
    "because it is protected": "protected-delete",
    "property path": "malformed-path",
    "property name": "malformed-path",
    "array index": "malformed-path",
    "Duplicate resource": "alias-conflict",
}


def observe(scenarios, failing):
    """What the second `up` of each scenario does: `steps`, `calls`, `inputs`, `ids` and `error`.

    An error ends a whole deployment, so each scenario whose position is in `failing` gets a stack of its own.
    The others share one, under names and types that keep them apart.
    """
    shared = [position for position in range(len(scenarios)) if position not in failing]
    observed = {}
    for group in [shared, *([position] for position in failing)]:
        if group:
            observed |= _run({position: scenarios[position] for position in group})
    return [observed[position] for position in range(len(scenarios))]


def _run(scenarios):
    with tempfile.TemporaryDirectory() as folder, Stack(Engine.current(), Path(folder)) as stack:
        stack.env["PULUMI_SKIP_CHECKPOINTS"] = "true"
        stack.provider.rules = {f"lab:s{key}:Thing": it["provider"] for key, it in scenarios.items()}
        stack.inline(lambda monitor: _register(monitor, scenarios, "before"))
        stack.up("--parallel", "1")
        stack.inline(lambda monitor: _register(monitor, scenarios, "after"))
        outcome = stack.up("--parallel", "1", check=False)
        state = stack.export()["deployment"]["resources"]
    error = next((kind for text, kind in ERRORS.items() if text in outcome.output), None)
    assert (outcome.code == 0) == (error is None), outcome.output
    assert error is None or len(scenarios) == 1, outcome.output
    steps = [{"op": op, "name": name} for op, name in outcome.steps if op != "remove-pending-replace"]
    live = [
        {"name": it["urn"].rpartition("::")[2], "id": it.get("id"), "inputs": it.get("inputs", {})}
        for it in state
        if not it.get("delete") and not it.get("pendingReplacement")
    ]
    return {key: _share(key, steps, outcome.calls, live) | {"error": error} for key in scenarios}


def _share(key, steps, calls, live):
    """One scenario's part of a deployment, under its own names."""

    def own(records):
        mine = [record for record in records if record["name"].startswith(f"s{key}_")]
        return json.loads(re.sub(r"\bs\d+_", "", json.dumps(rewrite(mine, _spell_secret))))

    live = own(live)
    return {
        "steps": own(steps),
        "calls": own(calls),
        "inputs": {resource["name"]: resource["inputs"] for resource in live},
        "ids": {resource["name"]: resource["id"] for resource in live if resource["id"]},
    }


def _spell_secret(part):
    if is_a(part, SECRET):
        inner = (
            rewrite(json.loads(part["plaintext"]), _spell_secret) if "plaintext" in part else part["value"]
        )
        return {"$secret": inner}
    return int(part) if isinstance(part, float) and part.is_integer() else part


def _register(monitor, scenarios, version):
    root = monitor.RegisterResource(type="pulumi:pulumi:Stack", name="project-dev").urn
    for key, scenario in scenarios.items():
        registered = {}
        for resource in scenario[version]:
            try:
                registered[resource["name"]] = monitor.RegisterResource(
                    **_request(key, resource, registered, root)
                )
            except grpc.RpcError:
                return


def _request(key, resource, registered, root):
    def resolve(value, urns):
        def change(part):
            if isinstance(part, dict) and "$ref" in part:
                name, output = part["$ref"].split(".")
                source = registered[name]
                urns.append(source.urn)
                return source.id if output == "id" else plain(source.object).get(output)
            return secret(part["$secret"]) if isinstance(part, dict) and "$secret" in part else part

        return rewrite(value, change)

    options = dict(resource.get("options", {}))
    sources = {name: [] for name in resource.get("inputs", {})}
    inputs = {name: resolve(value, sources[name]) for name, value in resource.get("inputs", {}).items()}
    listed = [registered[name].urn for name in options.pop("dependsOn", [])]
    request = {
        "type": resource.get("type", f"lab:s{key}:Thing"),
        "name": f"s{key}_{resource['name']}",
        "custom": resource.get("custom", True),
        "parent": registered[resource["parent"]].urn if "parent" in resource else root,
        "object": struct(inputs),
        "propertyDependencies": {name: {"urns": urns} for name, urns in sources.items()},
        "dependencies": sorted({*listed, *(urn for urns in sources.values() for urn in urns)}),
        "replace_with": [registered[name].urn for name in options.pop("replaceWith", [])],
        "aliases": [{"spec": {"name": f"s{key}_{alias['name']}"}} for alias in options.pop("aliases", [])],
        "deleteBeforeReplaceDefined": "deleteBeforeReplace" in options,
        "aliasSpecs": True,
        "acceptSecrets": True,
    }
    if "deletedWith" in options:
        request["deletedWith"] = registered[options.pop("deletedWith")].urn
    if "replacementTrigger" in options:
        trigger = resolve(options.pop("replacementTrigger"), [])
        request["replacement_trigger"] = struct({"it": trigger}).fields["it"]
    return request | options
