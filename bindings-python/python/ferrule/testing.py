"""Runs a program on the simulator, so that a test can assert what an update would do."""

from ._testing.stack import Plan, Stack

__all__ = ["Plan", "Stack"]
