"""Named and anonymous resource hooks."""

import pulumi
from lab import Thing
from pulumi import Output, ResourceOptions


def report(args):
    kinds = {key: type(value).__name__ for key, value in sorted((args.new_inputs or {}).items())}
    pulumi.info(f"{args.name} {args.type} {args.id} {kinds} {args.old_inputs}")


@pulumi.resource_hook("always", pulumi.ResourceHookOptions(on_dry_run=True))
async def always(args):
    report(args)


cleanup = pulumi.ResourceHook("cleanup", report)
first = ResourceOptions(hooks=pulumi.ResourceHookBinding(before_create=[always], after_delete=[cleanup]))
second = ResourceOptions(hooks=pulumi.ResourceHookBinding(after_create=[report], before_create=[cleanup]))
Thing("hooked", first.merge(second), n=1, secret=Output.secret("s"))
