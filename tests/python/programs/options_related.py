"""Options that name other resources or values."""

from lab import Thing
from pulumi import Output, ResourceOptions

owner = Thing("owner", n=1)
Thing("with", ResourceOptions(deleted_with=owner, replace_with=[owner]))
for name, trigger in (("text", "v1"), ("map", {"a": [1]}), ("id", owner.id), ("secret", Output.secret(1))):
    Thing(name, ResourceOptions(replacement_trigger=trigger))
