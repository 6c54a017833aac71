"""A package that translates keys with its own methods."""

from lab import show
from pulumi import CustomResource, ResourceOptions

NAMES = {"disk_size": "diskSize", "boot_disk": "bootDisk"}


class Machine(CustomResource):
    def translate_input_property(self, prop):
        return NAMES.get(prop, prop)

    def translate_output_property(self, prop):
        return {wire: name for name, wire in NAMES.items()}.get(prop, prop)


options = ResourceOptions(ignore_changes=["boot_disk"], additional_secret_outputs=["disk_size"])
machine = Machine("lab:index:Machine", "m", {"boot_disk": [{"disk_size": 1}], "disk_size": 2}, options)
show("nested", machine.boot_disk)
show("top", machine.disk_size)
