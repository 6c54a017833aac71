"""Reads scenarios, plans each as a Python program with `ferrule.testing`, and prints its steps and error."""

import json
import sys

import ferrule
from ferrule.testing import Stack

THING = "lab:index:Thing"
#: The SDK refuses these by default. Here they must reach the simulator, as they reached the recorded engine.
CONFIG = {"ferrule:checks": {"empty-replace-path": "warn"}}


def declare(resources):
    made = {}

    def resolve(value):
        if isinstance(value, dict) and "$ref" in value:
            name, output = value["$ref"].split(".")
            return getattr(made[name], output)
        if isinstance(value, dict) and "$secret" in value:
            return ferrule.Output.secret(resolve(value["$secret"]))
        if isinstance(value, dict):
            return {key: resolve(item) for key, item in value.items()}
        return [resolve(item) for item in value] if isinstance(value, list) else value

    for resource in resources:
        given = resource.get("options", {})
        options = ferrule.ResourceOptions(
            parent=made.get(resource.get("parent")),
            depends_on=[made[name] for name in given.get("dependsOn", [])],
            deleted_with=made.get(given.get("deletedWith")),
            replace_with=[made[name] for name in given.get("replaceWith", [])],
            aliases=[ferrule.Alias(**alias) for alias in given.get("aliases", [])],
            ignore_changes=given.get("ignoreChanges"),
            replace_on_changes=given.get("replaceOnChanges"),
            delete_before_replace=given.get("deleteBeforeReplace"),
            replacement_trigger=resolve(given.get("replacementTrigger")),
            protect=given.get("protect"),
            retain_on_delete=given.get("retainOnDelete"),
        )
        kind = ferrule.CustomResource if resource.get("custom", True) else ferrule.ComponentResource
        inputs = resolve(resource.get("inputs", {}))
        made[resource["name"]] = kind(resource.get("type", THING), resource["name"], inputs, options)


def plan(scenario):
    stack = Stack(rules={THING: scenario["provider"]}, config=CONFIG | {"ferrule:readState": "true"})
    stack.up(lambda: declare(scenario["before"]))
    plan = stack.plan(lambda: declare(scenario["after"]))
    return {"steps": plan.steps, "error": plan.error}


if __name__ == "__main__":
    json.dump([plan(scenario) for scenario in json.load(sys.stdin)], sys.stdout)
