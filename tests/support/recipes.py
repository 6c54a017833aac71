"""Deploys the recipes of the manual's page on sharing a resource, as they stand there."""

import re

from .launch import finish
from .tools import TESTS


def recipe(heading):
    """The Python program under a heading that starts with this text."""
    page = (TESTS.parent / "sdk-docs/manual/sharing.md").read_text(encoding="utf-8")
    return re.search(rf"^### {heading}.*?^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


def edited(program, *replacements):
    for old, new in replacements:
        assert program.count(old) == 1, old
        program = program.replace(old, new)
    return program


def ferrule(stack, verb, *arguments, status=0):
    """Runs Ferrule's command on a stack, and returns what it printed to standard output."""
    process = stack.ferrule(verb, *arguments)
    stdout, stderr = finish(process, timeout=600)
    assert process.returncode == status, stdout + stderr
    return stdout


def findings(report):
    """The kinds of finding for each path of a drift report. `!` marks one that the next update reverts."""
    return {
        entry["path"]: [it["kind"] + "!" * it["revertedByNextUpdate"] for it in entry["findings"]]
        for entry in report["paths"]
    }
