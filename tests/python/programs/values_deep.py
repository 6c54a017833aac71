"""A value nested 25 levels deep, directly and through an output."""

from lab import Thing
from pulumi import Output

value = "leaf"
for level in range(25):
    value = {"down": value} if level % 2 else [value]
Thing("deep", direct=value, lifted=Output.from_input(value))
