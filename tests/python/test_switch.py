"""Which SDK answers `import pulumi`, in which process."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import launch, write_program
from support.environments import PACKAGES, virtualenv
from support.launch import environment
from support.tools import interpreter_folder, python_launcher

WHICH = "import pulumi; print(pulumi.Output.__module__.split('.')[0])"


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment("ferrule") | env, capture_output=True, text=True, timeout=60
    )


def test_an_unrelated_process_loads_nothing_of_ours():
    assert python("import sys; print([name for name in sys.modules if 'ferrule' in name])").stdout == "[]\n"


def test_a_deployment_loads_none_of_the_commands_code(tmp_path):
    program = "import pulumi, sys\n"
    program += "pulumi.export('loaded', sorted({'ferrule._native', 'ferrule._tools'} & set(sys.modules)))"
    run = launch(write_program(tmp_path, {"__main__.py": program}))
    assert run.monitor.stack_outputs() == {"loaded": ["ferrule._native"]}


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


RESOURCE = "import pulumi; pulumi.CustomResource('lab:index:Thing', 'a')"


@pytest.mark.e2e
def test_python_3_15_is_switched_on_without_the_pth_file(tmp_path, monkeypatch):
    """PEP 829: Python 3.18 ignores the import lines of .pth files."""
    subprocess.run(
        [interpreter_folder("python", "3.15") / "python", "-m", "venv", "--without-pip", tmp_path / "venv"],
        check=True,
    )
    for name in ("ferrule", "ferrule.start", "ferrule_startup.py"):
        (tmp_path / "venv/lib/python3.15/site-packages" / name).symlink_to(PACKAGES / name)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv/bin/python"))
    program = f"""{RESOURCE}
import asyncio, concurrent.futures, os, time
os.pool = concurrent.futures.ThreadPoolExecutor()
job = asyncio.wrap_future(os.pool.submit(time.sleep, 0.2))
echo = lambda: pulumi.runtime.invoke('lab:index:echo', {{}}).value
job.add_done_callback(lambda _: pulumi.CustomResource('lab:index:Thing', 'b', echo()))
"""
    run = launch(write_program(tmp_path / "project", {"__main__.py": program}))
    assert (run.code, run.sdks, set(run.monitor.registered())) == (0, {"ferrule"}, {"a", "b"}), run.output
    assert python("import sys; print('ferrule' in sys.modules)").stdout == "False\n"


def test_a_launcher_with_another_name_is_switched_too(tmp_path, monkeypatch):
    renamed = shutil.copy(python_launcher(), tmp_path / "renamed")
    monkeypatch.setattr(sys.modules[launch.__module__], "python_launcher", lambda _: renamed)
    run = launch(write_program(tmp_path / "project", {"__main__.py": RESOURCE}))
    assert (run.code, run.sdks) == (0, {"ferrule"}), run.output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import pulumi", "imported the official SDK first"),
        ("import sys; sys.modules['ferrule._native'] = None", "ferrule._native"),
    ],
)
def test_a_switch_that_fails_stops_the_run_unless_it_is_off(tmp_path, monkeypatch, line, cause):
    monkeypatch.setattr(sys, "executable", str(virtualenv(tmp_path / "venv")))
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "earlier.pth").write_text(line)
    program = write_program(tmp_path / "project", {"__main__.py": RESOURCE})
    on, off = launch(program), launch(program, "official")
    assert (on.code, on.monitor.calls) == (1, [])
    assert cause in on.stderr and "[not-on-ferrule]" in on.stderr
    assert (off.code, off.sdks) == (0, {"official"}), off.output


@pytest.mark.parametrize("off", ["", "off"])
def test_a_component_package_cannot_lose_ferrules_options(off):
    code = """
import pulumi.provider.experimental, ferrule
for attempt in (
    lambda: ferrule.ResourceOptions(ignore_all_except=["a"]),
    lambda: ferrule.ResourceOptions(descendants=ferrule.DescendantOptions(ignore_changes=["a"])),
    lambda: setattr(ferrule.ResourceOptions(), "ignore_all_except", []),
    lambda: setattr(pulumi.ResourceOptions(), "ignore_all_except", ["a"]),
    lambda: setattr(pulumi.ResourceOptions(), "descendants", {"ignore_changes": ["a"]}),
    lambda: ferrule.lifecycle("*", ignore_changes=["a"]),
):
    try:
        attempt()
    except (RuntimeError, SystemExit) as error:
        print(str(error).endswith("[not-on-ferrule]"))
    except TypeError as error:
        print("unexpected keyword" in str(error))
print(pulumi.ResourceOptions(protect=True).merge(pulumi.ResourceOptions()).protect)
"""
    result = python(code, FERRULE=off)
    assert result.stdout == "True\n" * 7, result.stderr
