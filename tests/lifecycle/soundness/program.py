"""Declares scenarios through the SDK. The engine runs this file, and the simulator imports it.

program.js is the same in Node.
"""

import json
import os
import time

import pulumi


def _now():
    return f"time-{time.time_ns()}"


def _unprotect(args):
    unprotected = pulumi.ResourceOptions.merge(args.opts, pulumi.ResourceOptions(protect=False))
    return pulumi.ResourceTransformResult(args.props, unprotected)


def _holds(condition):
    """Whether a resource that is declared only `when` this condition holds is declared in this run."""
    if condition in ("preview", "deployment"):
        return pulumi.runtime.is_dry_run() == (condition == "preview")
    return condition is None or pulumi.runtime.invoke("lab:index:phase", {}).value["phase"] == condition


def declare(scenario, version):
    prefix, package = f"s{scenario['seed']}_", scenario["package"]
    module, made = f"{package}:s{scenario['seed']}", {}

    def resolve(value):
        if isinstance(value, list):
            return [resolve(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$ref" in value:
            name, output = value["$ref"].split(".")
            return getattr(made[name], output)
        if "$secret" in value:
            return pulumi.Output.secret(resolve(value["$secret"]))
        if "$apply" in value:
            source = pulumi.Output.from_input(resolve(value["$apply"]))
            return source.apply(lambda known: f"{_text(known)}-{value['suffix']}")
        if "$constant" in value:
            return resolve(value["$constant"]).apply(lambda _: "constant")
        if "$negated" in value:
            return resolve(value["$negated"]).apply(lambda number: -number)
        if "$json" in value:
            return pulumi.Output.json_dumps(resolve(value["$json"]))
        if "$time" in value:
            return _now()
        if "$archive" in value:
            return pulumi.AssetArchive({"built.txt": pulumi.StringAsset(resolve(value["$archive"]))})
        if "$dry" in value:
            return value["$dry"] if pulumi.runtime.is_dry_run() else value["otherwise"]
        if "$call" in value:
            return pulumi.runtime.invoke(f"{module}:lookup", {"name": value["$call"]}).value["found"]
        if "$describe" in value:
            return pulumi.runtime.invoke_output(f"{module}:describe", {"id": resolve(value["$describe"])})[
                "size"
            ]
        return {key: resolve(item) for key, item in value.items()}

    def create(resource, captured):
        given = resource["options"]
        aliases = [
            it | {"name": prefix + it["name"]} if "name" in it else it for it in given.get("aliases", [])
        ]
        options = pulumi.ResourceOptions(
            parent=made.get(resource.get("parent")),
            provider=made.get(resource.get("provider")),
            depends_on=[made[name] for name in given.get("dependsOn", [])],
            deleted_with=made.get(given.get("deletedWith")),
            replace_with=[made[name] for name in given.get("replaceWith", [])],
            aliases=[pulumi.Alias(**alias) for alias in aliases],
            ignore_changes=given.get("ignoreChanges"),
            replace_on_changes=given.get("replaceOnChanges"),
            delete_before_replace=given.get("deleteBeforeReplace"),
            replacement_trigger=resolve(given.get("replacementTrigger")),
            retain_on_delete=given.get("retainOnDelete"),
            protect=given.get("protect"),
            import_=given.get("import"),
            transforms=[_unprotect] if given.get("unprotectingTransform") else None,
        )
        token = resource.get("token", f"{module}:Thing")
        name, inputs = prefix + resource["name"], resolve(resource["inputs"]) | captured
        if "name" in inputs:
            inputs["name"] = inputs["name"].replace("$name", name)
        if "reads" in resource:
            read = pulumi.ResourceOptions(id=resolve(resource["reads"]))
            return pulumi.CustomResource(token, name, {"size": None}, read)
        if "serves" in resource:
            return pulumi.ProviderResource(resource.get("package", package), name, inputs, options)
        if "remote" in resource:
            return pulumi.ComponentResource(
                f"{module}:Far", name, inputs | {"arn": None}, options, remote=True
            )
        if not resource.get("custom", True):
            return pulumi.ComponentResource(resource["type"], name, {}, options)
        return pulumi.CustomResource(token, name, inputs | {"arn": None, "revision": None}, options)

    for resource in scenario[version]:
        if not _holds(resource.get("when")):
            continue
        if "within" in resource:
            source = pulumi.Output.from_input(resolve(resource["within"]))
            made[resource["name"]] = source.apply(
                lambda known, it=resource: create(it, {it.get("into", "key"): _text(known)})
            )
        else:
            made[resource["name"]] = create(resource, {})
    for name, value in scenario.get("exports", {}).items():
        pulumi.export(prefix + name, resolve(value))


def _text(value):
    return str(int(value) if isinstance(value, float) else value)


if __name__ == "__main__":
    with open("scenarios.json") as file:
        for each in json.load(file):
            declare(each, os.environ["VERSION"])
