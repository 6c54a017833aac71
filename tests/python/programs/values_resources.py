"""Resources passed as values."""

from lab import Group, Thing, show
from pulumi import Output, ResourceOptions

thing, group = Thing("thing"), Group("group")
Thing("child", ResourceOptions(parent=group))
holder = Thing("holder", one=thing, many=[group, {"again": thing}], lifted=Output.from_input(thing))
show("one", holder.one)
show("many", holder.many)
