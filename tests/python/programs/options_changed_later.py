"""Options are copied by the constructor, so one object can be edited and used again."""

from lab import Thing
from pulumi import ResourceOptions

options = ResourceOptions(protect=True)
Thing("protected", options)
options.protect = False
Thing("open", options)
