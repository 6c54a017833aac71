"""Which SDK answers `import pulumi`, in which process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import launch, write_program
from support.launch import environment

WHICH = "import pulumi; print(pulumi.Output.__module__.split('.')[0])"


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment("ferrule") | env, capture_output=True, text=True, timeout=60
    )


def test_an_unrelated_process_loads_nothing_of_ours():
    assert python("import sys; print([name for name in sys.modules if 'ferrule' in name])").stdout == "[]\n"


@pytest.mark.parametrize("module", ["automation", "provider", "policy", "dynamic"])
def test_drivers_and_hosts_keep_the_official_sdk(module):
    assert python(f"import pulumi.{module}; {WHICH}").stdout == "pulumi\n"


def test_importing_ferrule_first_switches_and_gives_the_same_objects():
    names = "set(pulumi.__all__) - {'runtime', 'dynamic'}"
    same = f"all(getattr(pulumi, n) is getattr(ferrule, n) for n in {names})"
    code = f"import ferrule; {WHICH}; print({same}, pulumi.runtime.invoke is ferrule.runtime.invoke)"
    assert python(code).stdout == "ferrule\nTrue True\n"


def test_neither_grpc_nor_protobuf_is_loaded():
    code = "import ferrule, pulumi_command, sys; print({'grpc', 'google.protobuf'} & set(sys.modules))"
    assert python(code).stdout == "set()\n"


@pytest.mark.parametrize("value", ["off", "OFF", " off\n", "0", "false"])
def test_the_way_back(value):
    assert python(f"import ferrule; {WHICH}", FERRULE=value).stdout == "pulumi\n"


def test_a_program_that_imports_from_ferrule_has_a_way_back_too(tmp_path):
    program = """
from ferrule import CustomResource, ResourceOptions, path
from ferrule.runtime import is_dry_run
CustomResource("lab:index:Thing", "a", {"dry": is_dry_run()}, ResourceOptions(ignore_changes=[path("a.b")]))
"""
    run = launch(write_program(tmp_path, {"__main__.py": program}), "official")
    assert (run.code, run.sdks) == (0, {"official"}), run.output
    assert run.monitor.registered()["a"]["ignoreChanges"] == ['["a.b"]']


def test_a_child_of_the_program_keeps_the_official_sdk(tmp_path):
    program = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {WHICH!r}])"
    run = launch(write_program(tmp_path, {"__main__.py": program}))
    assert (run.sdks, run.stdout) == ({"ferrule"}, "pulumi\n")


def test_both_sdks_in_one_process_stop_with_the_cure():
    result = python("import pulumi, ferrule; ferrule.CustomResource('a:b:C', 'name')")
    assert result.returncode == 1
    assert "Put `import ferrule` before" in result.stderr


@pytest.mark.parametrize(
    "statement",
    [
        "import pulumi.policy",
        "from pulumi.provider.experimental import component_provider_host",
        "from pulumi.runtime.rpc import serialize_properties",
        "import pulumi; pulumi.provider.main",
        "from pulumi.runtime.proto import resource_pb2; resource_pb2.RegisterPackageRequest",
    ],
)
def test_what_is_unsupported_names_the_way_back(statement):
    result = python(f"import ferrule; {statement}")
    assert result.returncode == 1
    assert "FERRULE=off" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("module", ["pulumi", "pulumi.runtime", "pulumi.output"])
def test_a_modules_file_is_the_official_one(module):
    code = f"import ferrule, {module}; print({module}.__file__)"
    assert Path(python(code).stdout.strip()).is_file()
    assert python(code).stdout == python(code, FERRULE="off").stdout


def test_the_command_runs_a_program_with_this_python(tmp_path):
    program = tmp_path / "program.py"
    program.write_text("import pulumi\npulumi.CustomResource('lab:index:Thing', 'a', {'n': 1})\n")
    command = [Path(sys.executable).with_name("ferrule"), "plan", program, "--json"]
    plan = json.loads(
        subprocess.run(command, env=environment("ferrule"), capture_output=True, check=True).stdout
    )
    assert [(step["op"], step["name"]) for step in plan["steps"]] == [("create", "a")]
