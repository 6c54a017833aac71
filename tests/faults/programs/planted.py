"""Builds the values that the file named by PLAN describes, and shows them in every way that a user might."""

import json
import os
from pathlib import Path

import pulumi
from pulumi import CustomResource, Output, ResourceOptions

plan = json.loads(Path(os.environ["PLAN"]).read_text())


def build(kind, content=None):
    if kind == "secret":
        return Output.secret(build(*content))
    if kind == "list":
        return [build(*item) for item in content]
    if kind == "map":
        return {key: build(*item) for key, item in content.items()}
    if kind == "lossy":
        return 2**53 + 1
    if kind == "surrogate":
        return content + "\ud800"
    if kind == "unsendable":
        return {content: content.encode()}
    if kind == "cycle":
        value = {}
        value[content] = value
        return value
    return content


def show(*values):
    for value in values:
        print(repr(value), f"{value}")
        pulumi.log.info(str(value))


for index, item in enumerate(plan["resources"]):
    value = build(*item["value"])
    paths = item["paths"]
    opts = ResourceOptions(ignore_changes=paths[::2], replace_on_changes=paths[1::2])
    resource = CustomResource("lab:index:Thing", f"thing-{index}", {"value": value}, opts)
    resource.urn.apply(lambda _, r=resource, v=value: show(v, r, vars(r), r.value))
    show(value, opts)
    pulumi.export(f"value{index}", resource.value)

case = os.environ.get("CASE")
config = pulumi.Config()
if case == "config":
    getattr(config, f"require_secret_{os.environ['GETTER']}")("token")
elif case == "option":
    CustomResource("lab:index:Thing", "wrong", {}, ResourceOptions(depends_on=config.require_secret("token")))
elif case == "invoke":
    pulumi.runtime.invoke_output("lab:index:look", {"value": build(*plan["argument"])})
