"""Invokes that give outputs."""

import pulumi
from lab import GetZoneResult, Thing, show
from pulumi import Output

a = Thing("a", n=1)
invoke = pulumi.runtime.invoke_output
show("plain", invoke("lab:index:getZone", {"zoneName": "z"}, typ=GetZoneResult).zone_name)
show("dependent", invoke("lab:index:echo", {"n": a.n}))
show("unknown", invoke("lab:index:echo", {"id": {"deep": a.id}}))
show("secret", invoke("lab:index:echo", {"s": [Output.secret("s")]}))
show("depends_on", invoke("lab:index:echo", {"d": 1}, pulumi.InvokeOutputOptions(depends_on=[a])))
show("single", pulumi.runtime.invoke_output_single("lab:index:one", {"only": 1}))
