import os

import pulumi
from pulumi import CustomResource, ResourceOptions

version = os.environ["VERSION"]
case = os.environ["CASE"]


def thing(name, props, **options):
    return CustomResource("lab:index:Thing", name, props, ResourceOptions(**options))


def note(event):
    def hook(args):
        with open("hooks.log", "a") as log:
            print(event, args.name, (args.new_inputs or args.old_inputs)["key"], file=log)

    return pulumi.ResourceHook(event, hook)


def add_owner(args):
    return pulumi.ResourceTransformResult({**args.props, "owner": "platform"}, args.opts)


def ignore_size(args):
    opts = ResourceOptions.merge(args.opts, ResourceOptions(ignore_changes=["size"]))
    return pulumi.ResourceTransformResult(args.props, opts)


def add_region(args):
    return pulumi.InvokeTransformResult({**args.args, "region": "eu-west-1"}, args.opts)


def veto(args):
    raise ValueError("vetoed by the hook")


if case == "transforms":
    pulumi.runtime.register_resource_transform(add_owner)
    pulumi.runtime.register_invoke_transform(add_region)
    group = pulumi.ComponentResource(
        "lab:index:Group", "group", None, ResourceOptions(transforms=[ignore_size])
    )
    thing("child", {"size": version, "password": pulumi.Output.secret("hunter2")}, parent=group)
    thing("outsider", {"size": version})
    pulumi.export("looked", pulumi.runtime.invoke_output("lab:index:look", {"name": "x"}))
elif case == "hooks":
    events = [f"{when}_{what}" for when in ("before", "after") for what in ("create", "update", "delete")]
    hooks = pulumi.ResourceHookBinding(**{event: [note(event)] for event in events})
    thing("updated", {"key": version}, hooks=hooks)
    thing("replaced", {"key": version}, hooks=hooks, replace_on_changes=["key"])
elif case == "veto":
    thing("vetoed", {}, hooks=pulumi.ResourceHookBinding(before_create=[pulumi.ResourceHook("veto", veto)]))
elif case == "retry":
    retry = pulumi.ErrorHook("retry", lambda args: args.failed_operation == "create")
    thing("flaky", {}, hooks=pulumi.ResourceHookBinding(on_error=[retry]))
elif case == "replaceWith":
    leader = thing("leader", {"key": version}, replace_on_changes=["key"])
    thing("follower", {}, replace_with=[leader])
elif case == "replacementTrigger":
    thing("triggered", {}, replacement_trigger=pulumi.Output.from_input({"version": version}))
    thing("steady", {}, replacement_trigger="fixed")
