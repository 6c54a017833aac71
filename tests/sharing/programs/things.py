"""Declares the resources in the variable THINGS. things.js does the same."""

import json
import os

import ferrule
import pulumi

NAMES = {
    "ignoreChanges": "ignore_changes",
    "replaceOnChanges": "replace_on_changes",
    "hideDiffs": "hide_diffs",
}
made = {}


def value(given):
    if isinstance(given, list):
        return [value(item) for item in given]
    if not isinstance(given, dict):
        return given
    if "$secret" in given:
        return pulumi.Output.secret(given["$secret"])
    if "$id" in given:
        return made[given["$id"]].id.apply(lambda id_: given["in"].replace("ID", id_))
    return {key: value(item) for key, item in given.items()}


def adding(options, result):
    return lambda args: result(
        args.props, pulumi.ResourceOptions.merge(args.opts, pulumi.ResourceOptions(**options))
    )


for thing in json.loads(os.environ["THINGS"]):
    name, kind, route = thing["name"], thing.get("type", "lab:index:Thing"), thing.get("route")
    options = {NAMES[key]: paths for key, paths in thing.items() if key in NAMES}
    if route == "transform":
        options = {"transforms": [adding(options, pulumi.ResourceTransformResult)]}
    elif route == "transformation":
        options = {"transformations": [adding(options, pulumi.ResourceTransformationResult)]}
    elif route == "rule":
        ferrule.lifecycle(kind, **options)
        options = {}
    elif route == "descendants":
        options = {"descendants": [{"type": "*", **options}]}
    aliases = [pulumi.Alias(name=old) for old in thing.get("aliases", [])]
    opts = pulumi.ResourceOptions(
        **options, parent=made.get(thing.get("parent")), aliases=aliases, import_=thing.get("import")
    )
    inputs = value(thing.get("inputs", {}))
    if "component" in thing:
        made[name] = pulumi.ComponentResource(kind, name, inputs, opts, remote=thing["component"] == "remote")
    else:
        made[name] = pulumi.CustomResource(kind, name, inputs, opts)
