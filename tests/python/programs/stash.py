"""A value kept in the state."""

import pulumi
from lab import show
from pulumi import Output, ResourceOptions

stash = pulumi.Stash("kept", input={"n": Output.secret(1)})
show("input", stash.input)
show("output", stash.output)
pulumi.Stash("empty", ResourceOptions(protect=True))
