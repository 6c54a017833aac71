"""References come back as objects of the registered module."""

from lab import Box, Thing, show

box = Box("box", colour="red")
holder = Thing("holder", box=box)
show("box", holder.box)
show("colour", holder.box.colour)
Thing("unread", box=box)
