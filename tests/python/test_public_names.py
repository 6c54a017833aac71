"""Each public name of the official package is matched, or the manual lists it as unsupported."""

import json
import re
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import pytest
from support.launch import environment

MANUAL = (Path(__file__).parents[2] / "sdk-docs/manual/python.md").read_text()
UNSUPPORTED = set(re.findall(r"`(pulumi\.[\w.]+)`", MANUAL.partition("## Unsupported")[2]))


def is_listed(name):
    return any(name == listed or name.startswith(f"{listed}.") for listed in UNSUPPORTED)


def is_internal(name):
    """What the modules under `runtime` define but the package doesn't export."""
    return re.match(r"pulumi\.runtime\.(config|invoke|mocks|rpc|settings|stack|sync_await)\.", name)


@pytest.fixture(scope="module")
def surfaces():
    paths = [path.with_suffix("").parts for path in files("pulumi") if path.suffix == ".py"]
    names = {".".join(parts).removesuffix(".__init__") for parts in paths}
    modules = sorted(name for name in names if "._" not in name and not is_listed(name.rpartition(".")[0]))
    command = [sys.executable, Path(__file__).parent / "programs/lib/surface.py", *modules]
    return [
        json.loads(subprocess.check_output(command, env=environment(sdk))) for sdk in ("official", "ferrule")
    ]


def test_every_name_is_matched_or_listed(surfaces):
    official, ours = surfaces
    assert len(official) > 500
    assert [
        name for name in official if name not in ours and not is_listed(name) and not is_internal(name)
    ] == []


def test_every_signature_accepts_the_same_calls(surfaces):
    official, ours = surfaces

    def accepts(theirs, mine):
        extra = mine[len(theirs) :]
        return mine[: len(theirs)] == theirs and all(default != "required" for _, _, default in extra)

    differing = {name: (official[name], ours[name]) for name in official.keys() & ours.keys()}
    assert {name: both for name, both in differing.items() if not accepts(*both)} == {}


def test_the_manual_lists_nothing_that_works(surfaces):
    _, ours = surfaces
    assert {name for name in UNSUPPORTED if ours.get(name) or f"{name}.__init__" in ours} == set()
