"""Inline programs of the Automation API run on Ferrule, several at once, in a driver that lives on."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import Stack
from support.launch import Command, finish


@pytest.fixture(scope="module")
def driven(current_engine, tmp_path_factory):
    """The driver's report, and the provider."""
    with Stack(current_engine, tmp_path_factory.mktemp("inline")) as stack:
        env = stack.command().env
        env["PATH"] = os.pathsep.join([str(stack.engine.cli.parent), env["PATH"]])
        process = Command(
            [sys.executable, Path(__file__).parent / "programs/driver.py"], env, stack.folder
        ).start()
        stdout, stderr = finish(process, timeout=400)
    assert process.returncode == 0, stdout + stderr
    return json.loads(stdout), stack.provider


def test_stacks_at_once_keep_their_own_resources_configuration_and_warnings(driven):
    report, provider = driven
    assert provider.live == {
        **{f"{name}-first-1": {"size": size} for size, name in enumerate("abc", 1)},
        **{f"{name}-second-1": {"text": "-shared"} for name in "abc"},
    }
    assert report["outputs"] == {
        name: {"size": [size, False], "token": [f"token-{name}", True]} for size, name in enumerate("abc", 1)
    }
    assert report["warned"] == {name: [f"{name}-first"] for name in "abc"}


def test_a_run_waits_for_its_own_tasks(driven):
    assert driven[0]["preview"] == {"same": 3}


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("exception", "ZeroDivisionError"),
        ("apply", "KeyError: 'missing'"),
        ("exit", "SystemExit"),
        ("thread", "outside any run"),
        ("stuck", "never settled"),
        ("timer", "the timer started at"),
        ("waiting thread", "[unfinished-work]"),
        ("limit", "gave up after 1 s"),
    ],
)
def test_a_failure_reaches_the_caller_and_deletes_nothing(driven, fault, said):
    report, provider = driven
    # Both are the official package's classes. The first is what it makes of any RunError.
    raised = (
        "RuntimeError"
        if fault in ("stuck", "timer", "waiting thread", "limit")
        else "InlineSourceRuntimeError"
    )
    assert report["failures"][fault].startswith(f"{raised}:")
    assert said in report["failures"][fault]
    assert len(provider.calls) == 6


def test_the_driver_is_left_as_it_was_and_is_no_run(driven):
    report, _ = driven
    assert report["untouched"] and report["same"]
    assert "outside any run" in report["outside"]
