"""Declares the resources in resources.json with the published package. See ../declared.py."""

import json
import re
from functools import reduce

import pulumi
import pulumi_aws as aws

made = {}


def snake(name):
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def resolve(value):
    if isinstance(value, list):
        return [resolve(item) for item in value]
    if isinstance(value, dict):
        return {key: resolve(item) for key, item in value.items()}
    if isinstance(value, str) and value.startswith("@"):
        name, _, output = value[1:].partition(".")
        return getattr(made[name], snake(output)) if output else made[name]
    return value


def keywords(fields):
    return {snake(key).replace("import", "import_"): resolve(value) for key, value in fields.items()}


with open("resources.json") as file:
    for name, resource in json.load(file).items():
        options = keywords(resource.get("options", {}))
        for alias in resource.get("aliases", []):
            options.setdefault("aliases", []).append(eval(alias, {"pulumi": pulumi, **vars(pulumi)}))
        cls = reduce(getattr, resource["class"].split("."), aws)
        made[name] = cls(name, **keywords(resource["inputs"]), opts=pulumi.ResourceOptions(**options))
