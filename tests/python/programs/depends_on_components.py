"""A component stands for its descendants, later ones too."""

from lab import Group, Remote, Thing
from pulumi import ResourceOptions

outer = Group("outer")
inner = Group("inner", ResourceOptions(parent=outer))
leaf = Thing("leaf", ResourceOptions(parent=inner))
Thing("under-custom", ResourceOptions(parent=leaf))
Remote("remote", ResourceOptions(parent=outer))
Thing("user", ResourceOptions(depends_on=[outer]))
Thing("by-urn", group=inner.urn)
Thing("late", ResourceOptions(parent=outer))
Thing("on-empty", ResourceOptions(depends_on=[Group("empty")]))
