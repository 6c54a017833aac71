"""Building URNs."""

import pulumi
from lab import Group, show
from pulumi import Output

group = Group("group")
show("plain", pulumi.create_urn("n", "a:b:C"))
show("parent", pulumi.create_urn(Output.from_input("n"), "a:b:C", group))
show("parent_urn", pulumi.create_urn("n", "a:b:C", group.urn))
show("elsewhere", pulumi.create_urn("n", "a:b:C", project="p", stack="s"))
