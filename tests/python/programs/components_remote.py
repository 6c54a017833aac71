"""Remote components get outputs with their dependencies."""

from lab import Group, Provider, Remote, Thing, show
from pulumi import Output, ResourceOptions

a, group = Thing("a", n=1), Group("group")
Thing("member", ResourceOptions(parent=group))
remote = Remote(
    "remote",
    ResourceOptions(provider=Provider("p"), providers=[Provider("q", "other")]),
    known=a.n,
    unknown=a.id,
    secret=[Output.secret(a.n)],
    resource=a,
    group=group.urn,
    plain=Output.from_input(1),
)
show("known", remote.known)
Thing("user", value=remote.known)
