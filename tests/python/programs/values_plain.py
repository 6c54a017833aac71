"""Scalars, empties and containers."""

from lab import Thing

Thing("scalars", text="héllo ✓", whole=3, real=0.25, yes=True, no=False, negative=-7, nothing=None)
Thing("empties", text="", items=[], table={}, holes=[None, 1], gaps={"a": None}, zero=0)
Thing("reserved", id="mine", urn="also-mine", __private="kept", snake_case={"inner_key": 1})
