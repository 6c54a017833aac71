"""Runs a few lines of Python as a program."""

from .launch import launch, write_program

HEADER = """\
import asyncio, os, signal, sys, threading, time
import pulumi
from pulumi import Output, ResourceOptions
class thing(pulumi.CustomResource):
    def __init__(self, name, opts=None, **props):
        super().__init__("lab:index:Thing", name, props, opts)
"""


def run(folder, body, sdk="ferrule", **options):
    return launch(write_program(folder, {"__main__.py": HEADER + body}), sdk, timeout=60, **options)


def line(body, text):
    """How a message cites the line of `body` that holds `text`."""
    (number,) = (n for n, it in enumerate((HEADER + body).splitlines(), 1) if text in it)
    return f"__main__.py:{number}"


def assert_failed(result):
    assert result.code > 0, result.output
    assert not result.monitor.requests("SignalAndWaitForShutdown")
