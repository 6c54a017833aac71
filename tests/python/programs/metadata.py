"""The stack's names, and the version requirement."""

import pulumi
from lab import Thing
from pulumi import ResourceOptions

pulumi.require_pulumi_version(">=3.0.0")
pulumi.export("names", [pulumi.get_project(), pulumi.get_stack(), pulumi.get_organization()])
pulumi.export("preview", pulumi.runtime.is_dry_run())
pulumi.export("root", pulumi.runtime.get_root_resource().urn)
Thing("explicit-root", ResourceOptions(parent=pulumi.runtime.get_root_resource()))
