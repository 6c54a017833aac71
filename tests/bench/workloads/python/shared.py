"""One resource with N items in a list, N in a JSON string and N tags, and an ignored path for each item."""

import json
import os

import pulumi

numbers = range(int(os.environ["N"]))
items = [{"name": f"item-{n:06}", "image": "program", "memory": 2} for n in numbers]
paths = [f"{key}[name=item-{n:06}].image" for key in ("list", "json") for n in numbers]
pulumi.CustomResource(
    "bench:index:Shared",
    "shared",
    {"list": items, "json": json.dumps(items), "tags": {f"own:{n}": "" for n in numbers}},
    pulumi.ResourceOptions(ignore_changes=[*paths, 'tags["robot:*"]']),
)
