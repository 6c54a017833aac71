import json
import os
import re
from pathlib import Path

import pulumi

made = {}


def resolve(value):
    if isinstance(value, list):
        return [resolve(item) for item in value]
    if not isinstance(value, dict):
        return value
    return made[value["$resource"]] if "$resource" in value else {k: resolve(v) for k, v in value.items()}


def spelled(fields, reserved=()):
    def snake(name):
        return re.sub("[A-Z]+", lambda word: "_" + word[0].lower(), name) + "_" * (name in reserved)

    return {snake(name): value for name, value in fields.items()}


STRUCTURES = {
    "aliases": lambda items: [
        a if isinstance(a, str) else pulumi.Alias(**spelled(a, ["type"])) for a in items
    ],
    "custom_timeouts": lambda fields: pulumi.CustomTimeouts(**fields),
    "descendants": lambda items: [spelled(item) for item in items],
}

for vector in json.loads(Path(os.environ["VECTORS"]).read_text(encoding="utf-8")):
    given = spelled(resolve(vector["options"]), ["import"])
    options = pulumi.ResourceOptions(
        **{k: STRUCTURES[k](v) if k in STRUCTURES else v for k, v in given.items()}
    )
    type_, name = vector["type"], vector["name"]
    if type_.startswith("pulumi:providers:"):
        made[name] = pulumi.ProviderResource(type_.rpartition(":")[2], name, {}, options)
    else:
        kind = pulumi.CustomResource if vector["custom"] else pulumi.ComponentResource
        made[name] = kind(type_, name, {}, options)
