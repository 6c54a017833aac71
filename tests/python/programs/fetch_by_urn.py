"""Fetching a resource that is registered already."""

from lab import Box, Thing, show
from pulumi import ResourceOptions

box = Box("box", colour="blue")
copy_of_box = box.urn.apply(lambda urn: Box("box", ResourceOptions(urn=urn)))
show("colour", copy_of_box.colour)
show("id", copy_of_box.id)
Thing("user", colour=copy_of_box.colour)
