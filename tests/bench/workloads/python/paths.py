"""One resource with N keys and N ignored paths, which name those keys if PREFIX is `key`."""

import os

import pulumi

numbers = [f"{number:06}" for number in range(int(os.environ["N"]))]
pulumi.CustomResource(
    "bench:index:Map",
    "map",
    {"data": {f"key-{number}": "" for number in numbers}},
    pulumi.ResourceOptions(ignore_changes=[f"data.{os.environ['PREFIX']}-{number}" for number in numbers]),
)
