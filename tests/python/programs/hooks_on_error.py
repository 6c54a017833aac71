"""An error hook that asks for a retry."""

import pulumi
from lab import Thing
from pulumi import ResourceOptions


@pulumi.error_hook("retry")
def retry(args):
    pulumi.info(f"{args.name} {args.failed_operation} {args.errors}")
    return True


Thing("flaky", ResourceOptions(hooks=pulumi.ResourceHookBinding(on_error=[retry])), n=1)
