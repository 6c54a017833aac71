"""Every kind of call that a program makes, with resources that depend on each."""

import pulumi
from pulumi import ComponentResource, CustomResource, ResourceOptions


def thing(name, props, **options):
    return CustomResource("lab:index:Thing", name, props, ResourceOptions(**options))


pulumi.runtime.register_resource_transform(lambda args: None)
provider = pulumi.ProviderResource("lab", "east", {"region": "east"})
zones = pulumi.runtime.invoke("lab:index:zones", {"names": ["a", "b"]}).value["names"]

network = ComponentResource("lab:index:Network", "network", None, ResourceOptions(providers=[provider]))
vpc = thing("vpc", {"cidr": "10.0.0.0/16"}, parent=network)
subnets = [thing(f"subnet-{zone}", {"vpc": vpc.id}, parent=network) for zone in zones]
network.register_outputs({"vpc": vpc.id})

shared = pulumi.StackReference("organization/shared/dev")
shared.get_output("subnets").apply(lambda names: [thing(f"peer-{name}", {}) for name in names])
existing = thing("existing", {}, id="existing-7")
image = pulumi.runtime.invoke_output("lab:index:image", {"near": existing.id})
hooks = pulumi.ResourceHookBinding(after_create=[pulumi.ResourceHook("announce", lambda args: None)])
server = thing(
    "server", {"image": image, "password": shared.get_output("password")}, depends_on=[network], hooks=hooks
)
server.id.apply(lambda server_id: thing("alarm", {"server": server_id}))

cluster = ComponentResource("lab:index:Cluster", "cluster", {"subnets": [s.id for s in subnets]}, remote=True)
access = pulumi.runtime.call("lab:index:Cluster/access", {"__self__": cluster, "user": "ops"}, cluster)
access.apply(lambda _: thing("login", {}))

pulumi.export("server", server.id)
