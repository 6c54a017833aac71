"""Methods of remote components."""

import pulumi
from lab import GetZoneResult, Provider, Remote, Thing, show
from pulumi import Output, ResourceOptions

a = Thing("a", n="z")
remote = Remote("remote", ResourceOptions(provider=Provider("p"), version="2.0.0"))
call = pulumi.runtime.call
show(
    "typed",
    call("lab:index:Remote/zone", {"__self__": remote, "zoneName": a.n}, remote, GetZoneResult).zone_name,
)
show("unknown", call("lab:index:Remote/echo", {"__self__": remote, "id": a.id}, remote))
show("secret", call("lab:index:Remote/echo", {"__self__": remote, "s": Output.secret(1)}, remote))
show("empty", call("lab:index:Remote/nothing", {"__self__": remote}, remote))
show("single", pulumi.runtime.call_single("lab:index:Remote/one", {"only": 1}))
