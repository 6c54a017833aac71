"""Every kind of sequence and mapping."""

import collections
import types

from lab import Thing
from pulumi import CustomResource


class Name(str):
    pass


Point = collections.namedtuple("Point", "x y")
Thing("sequences", pair=(1, "a"), queue=collections.deque([1, 2]), point=Point(1, 2), name=Name("n"))
Thing(
    "mappings",
    ordered=collections.OrderedDict(a=1),
    proxy=types.MappingProxyType({"b": [2]}),
    chain=collections.ChainMap({"c": 3}, {"d": 4}),
)
CustomResource("lab:index:Thing", "proxy-props", types.MappingProxyType({"a": 1}))
