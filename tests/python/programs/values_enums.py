"""Enums with a string or number underneath."""

import enum

from lab import Cluster, Size, Thing, show


class Level(enum.IntEnum):
    HIGH = 3


Thing("enums", size=Size.SMALL, level=Level.HIGH, nested=[{"size": Size.LARGE}], keyed={Size.SMALL: 1})
show("size", Cluster("typed", node_size=Size.LARGE).node_size)
