"""The programs that the official SDKs fail, and what counts as a wrong result."""

import json
from pathlib import Path
from typing import NamedTuple


class Failure(NamedTuple):
    #: Text in the report that ties it to its cause.
    shows: str
    hangs: bool


def listed_failures(sdk, language):
    """By program. The official SDK must fail each too, so the file has no way to excuse Ferrule alone."""
    entries = json.loads(Path(__file__).with_suffix(".json").read_text())[language]
    return {
        name: Failure(entry["shows"], hangs=sdk == "official" and entry.get("officialHangs", False))
        for name, entry in entries.items()
        if sdk == "official" or not entry.get("ferrulePasses")
    }


def surprise(result, listed):
    """What is wrong with a result, given the program's entry in failures.json."""
    if result.fault:
        return result.fault
    if not listed:
        return None if result.passed else "it failed"
    if result.passed:
        return "it passed, but failures.json lists it"
    if not listed.hangs and listed.shows not in result.report:
        return f"it failed without showing {listed.shows!r}, so the cause is not the listed one"
    return None
