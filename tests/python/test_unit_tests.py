"""Runs suites of unit tests, each in a process of its own, since the choice of SDK is made per process."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.launch import environment

PROGRAMS = Path(__file__).parent / "programs"


def run_suite(name, sdk):
    # `-p ferrule` imports it before anything else, as a line in conftest.py would.
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "ferrule",
        "--noconftest",
        "-p",
        "no:cacheprovider",
    ]
    env = environment(sdk) | {"PYTHONPATH": str(PROGRAMS / "lib")}
    result = subprocess.run(
        [*command, PROGRAMS / "unit" / name], env=env, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("sdk", ["official", "ferrule"])
def test_existing_tests_with_mocks_pass(sdk):
    run_suite("existing_tests.py", sdk)


def test_ferrules_own_additions():
    run_suite("ferrule_tests.py", "ferrule")


def test_secrets_stay_out_of_whatever_is_printed():
    run_suite("printing_tests.py", "ferrule")


def test_runs_share_nothing():
    run_suite("run_tests.py", "ferrule")


def test_what_only_a_newer_sdk_has_is_named():
    run_suite("newer_tests.py", "ferrule")


def test_a_suite_that_imports_ferrule_first_can_use_the_automation_api(tmp_path):
    (tmp_path / "conftest.py").write_text("import ferrule\n")
    test = "from pulumi import automation\n\ndef test_it():\n    assert automation.ConfigValue('a').value\n"
    (tmp_path / "test_driver.py").write_text(test)
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, env=environment("ferrule"), check=True
    )
