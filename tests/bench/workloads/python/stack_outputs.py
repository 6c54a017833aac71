"""Reads each of the N outputs of another stack once."""

import os

import pulumi

network = pulumi.StackReference("organization/network/dev")
pulumi.export("subnets", [network.get_output(f"subnet{i}") for i in range(int(os.environ["N"]))])
