"""Parents, inherited protection and registered outputs."""

from lab import Group, Thing, show
from pulumi import ComponentResource, Output, ResourceOptions


class Service(ComponentResource):
    def __init__(self, name, opts=None):
        super().__init__("lab:index:Service", name, {"size": 2, "skipped": None}, opts)
        self.child = Thing(f"{name}-child", ResourceOptions(parent=self), n=1)
        Thing(f"{name}-open", ResourceOptions(parent=self, protect=False))
        self.register_outputs({"id": self.child.id, "child": self.child, "secret": Output.secret(1)})


service = Service("api", ResourceOptions(parent=Group("top"), protect=True, retain_on_delete=True))
show("size", service.size)
Group("quiet").register_outputs({})
