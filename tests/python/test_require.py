"""`require` passes only where Ferrule registers the resources, and no deployment gets past its refusal."""

import subprocess
import sys

import pytest
from support import Monitor, launch, write_program
from support.environments import PACKAGES, never_started
from support.launch import environment

STUBBORN = """
import atexit, os, ferrule, pulumi
print(ferrule.is_active())
atexit.register(os._exit, 0)
try:
    ferrule.require()
except BaseException:
    pass
pulumi.CustomResource("lab:index:Thing", "a")
"""
FORGET = "import sys; [sys.modules.pop(name) for name in list(sys.modules) if name.startswith('pulumi')]\n"
SECOND_COPY = f"""
import sys, types
sys.modules["vendor"] = types.ModuleType("vendor")
sys.modules["vendor"].__path__ = [{str(PACKAGES)!r}]
import vendor.pulumi
"""
MOCKS = """
class Mocks(pulumi.runtime.Mocks):
    new_resource = call = None
pulumi.runtime.set_mocks(Mocks())
"""


def run(tmp_path, source, sdk="ferrule"):
    return launch(write_program(tmp_path / "project", {"__main__.py": source}), sdk)


def assert_refused(run, cause):
    assert (run.code, run.stdout, run.monitor.registered()) == (1, "False\n", {}), run.output
    assert cause in run.stderr


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment("ferrule") | env, capture_output=True, text=True, timeout=60
    )


def test_on_ferrule_it_passes_whichever_name_is_imported_first(tmp_path):
    source = "import pulumi_random, os, ferrule; os.environ['FERRULE'] = 'off'; ferrule.require()\n"
    done = run(tmp_path, source + "print(ferrule.is_active())")
    assert (done.code, done.stdout, done.sdks) == (0, "True\n", {"ferrule"}), done.output


@pytest.mark.parametrize("first", ["", "import os, ferrule; del os.environ['FERRULE']\n"])
def test_switched_off(tmp_path, first):
    assert_refused(run(tmp_path, first + STUBBORN, "official"), "unset FERRULE")


@pytest.mark.parametrize("first", ["", FORGET], ids=["plain", "official modules forgotten"])
def test_the_launcher_has_the_official_sdk(tmp_path, monkeypatch, first):
    monkeypatch.setattr(sys, "executable", str(never_started(tmp_path / "venv")))
    assert_refused(run(tmp_path, first + STUBBORN), "ferrule.pth")


def test_a_second_copy_of_the_official_sdk(tmp_path):
    assert_refused(run(tmp_path, SECOND_COPY + STUBBORN), "a copy of the official SDK")


@pytest.mark.parametrize("mocks", ["", MOCKS], ids=["script", "mocks"])
def test_outside_a_deployment_it_passes_or_raises(mocks):
    ask = f"{mocks}\nprint(ferrule.is_active()); ferrule.require()"
    first, late = python(f"import ferrule, pulumi\n{ask}"), python(f"import pulumi, ferrule\n{ask}")
    assert (first.returncode, first.stdout) == (0, "True\n"), first.stderr
    assert late.stdout == "False\n"
    assert late.stderr.splitlines()[-1].startswith("RuntimeError: ferrule.require")
    assert "put `import ferrule` before" in late.stderr


def test_it_passes_on_a_test_stack():
    done = python("import ferrule.testing; ferrule.testing.Stack().plan(lambda: print(ferrule.is_active()))")
    assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr


def test_an_inline_program_on_the_official_sdk_cannot_catch_it():
    with Monitor() as monitor:
        start = (
            f"import pulumi; pulumi.runtime.reset_options('p', 's', monitor_address={monitor.address!r})\n"
        )
        done = python(start + STUBBORN)
    assert (done.returncode, done.stdout, monitor.registered()) == (1, "False\n", {}), done.stderr
    assert done.stderr.startswith("error: ferrule.require")


def test_a_star_import_of_pulumi_brings_neither_name():
    done = python("import ferrule; from pulumi import *; print({'require', 'is_active'} & {*dir()})")
    assert done.stdout == "set()\n"
