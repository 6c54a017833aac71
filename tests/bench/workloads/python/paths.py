"""One resource with N keys and N ignored paths, of which every other one names a key."""

import os

import pulumi

numbers = range(int(os.environ["N"]))
pulumi.CustomResource(
    "bench:index:Map",
    "map",
    {"data": {f"key-{n:06}": "" for n in numbers}},
    pulumi.ResourceOptions(ignore_changes=[f"data.{'other' if n % 2 else 'key'}-{n:06}" for n in numbers]),
)
