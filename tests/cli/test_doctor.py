"""Whether `pulumi up` would run a project on Ferrule. tests/packages has the package managers."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from support import Engine, Stack, write_program
from support.environments import never_started, official_only, virtualenv
from support.tools import TESTS

PYTHON = {"__main__.py": "import pulumi\npulumi.CustomResource('lab:index:Thing', 'a')\n"}
NODE = {"index.js": 'new (require("@pulumi/pulumi").CustomResource)("lab:index:Thing", "a");'}
PRELOAD = "--require ferrule/register"
OURS = {"PULUMI_PYTHON_CMD": sys.executable}


def manifest(runtime, main=None, **options):
    fields = {"name": "shop", "runtime": {"name": runtime, "options": options}}
    return {"Pulumi.yaml": json.dumps(fields | ({"main": main} if main else {}))}


def verdict(result):
    """The answer and the findings' codes. The status is 0 only without findings."""
    codes = [finding["code"] for finding in result.json["findings"]]
    assert result.code == (1 if codes else 0)
    return result.json["active"], codes


def fixes(result):
    return [finding["fix"] for finding in result.json["findings"]]


@pytest.mark.parametrize("package", ["python", "node"])
@pytest.mark.parametrize(
    "files",
    [PYTHON | manifest("python"), NODE | manifest("nodejs", nodeargs=PRELOAD)],
    ids=["python", "node"],
)
def test_a_project_on_ferrule_under_either_command(ferrule, package, files):
    result = ferrule("doctor", files, package=package, env=OURS)
    assert (result.code, result.stdout.splitlines()[0][:4]) == (0, "Yes:"), result
    assert "Every path is sent as the official SDK sends it." in result.stdout


def test_the_variable_is_one_cause_among_others(ferrule):
    off = OURS | {"FERRULE": " No"}
    result = ferrule("doctor --json", PYTHON | manifest("python"), env=off)
    assert (verdict(result), fixes(result), result.json["paths"]) == (
        (False, ["variable"]),
        ["unset FERRULE"],
        [],
    )
    result = ferrule("doctor --json", NODE | manifest("nodejs"), env=off)
    assert verdict(result) == (False, ["variable", "nodeargs"])


def test_another_virtual_environment(ferrule, tmp_path):
    python = official_only(tmp_path / "my env")
    result = ferrule("doctor --json", PYTHON | manifest("python", virtualenv="my env"), env=OURS)
    assert verdict(result) == (False, ["not-installed"])
    assert (result.json["interpreter"], result.json["paths"]) == (str(python), None)
    assert sys.executable in result.json["findings"][0]["problem"]
    assert shlex.split(fixes(result)[0])[:4] == [str(python), "-m", "pip", "install"]


def test_the_python_on_path_counts_and_not_the_commands_own(ferrule, tmp_path):
    path = {"PATH": f"{official_only(tmp_path / 'other').parent}{os.pathsep}{os.environ['PATH']}"}
    assert verdict(ferrule("doctor --json", PYTHON | manifest("python"), env=path)) == (
        False,
        ["not-installed"],
    )
    assert verdict(ferrule("doctor --json", env=path | OURS)) == (True, [])


def test_a_package_that_can_be_imported_is_not_yet_on(ferrule, tmp_path):
    never_started(tmp_path / "venv")
    result = ferrule("doctor --json", PYTHON | manifest("python", virtualenv="venv"))
    assert verdict(result) == (False, ["not-started"])


@pytest.mark.parametrize(
    ("options", "env", "code"),
    [
        ({"virtualenv": "venv"}, {}, "no-environment"),
        ({}, {"PULUMI_PYTHON_CMD": "no-such-python"}, "no-interpreter"),
        ({}, {"PULUMI_PYTHON_CMD": "true"}, "no-interpreter"),
        ({"toolchain": "conda"}, {}, "toolchain"),
        ({"toolchain": "uv"}, {"PATH": ""}, "toolchain"),
        ({"toolchain": "poetry"}, {"PATH": ""}, "toolchain"),
    ],
)
def test_a_python_that_cannot_be_asked_is_no_yes(ferrule, options, env, code):
    result = ferrule("doctor --json", PYTHON | manifest("python", **options), env=OURS | env)
    assert verdict(result) == (None, [code])


@pytest.mark.parametrize(
    ("files", "listed"),
    [
        ({"requirements.txt": "pulumi>=3  # and ferrule\n# ferrule\nferrule-extras"}, False),
        ({"requirements.txt": "-r requirements.txt\n"}, False),
        ({"requirements.txt": "\ufeffFerrule @ git+https://example.com/sdk.git\r\n"}, True),
        ({"requirements.txt": "-r more/base.txt", "more/base.txt": "./ferrule-0.1.0-py3-none-any.whl"}, True),
    ],
)
def test_requirements_that_lack_it(ferrule, tmp_path, files, listed):
    result = ferrule("doctor --json", PYTHON | manifest("python") | files, env=OURS)
    assert verdict(result) == (True, [] if listed else ["not-locked"])
    if not listed:
        subprocess.run(fixes(result)[0], shell=True, cwd=tmp_path, check=True)
        assert verdict(ferrule("doctor --json", env=OURS)) == (True, [])


@pytest.mark.parametrize(
    ("nodeargs", "expected"),
    [
        ("-r 'ferrule/register' --inspect-brk", (True, [])),
        ("--require ./setup.js", (True, [])),
        ("--title=ferrule/register", (False, ["nodeargs"])),
        ("--require ./missing.js --require ferrule/register", (None, ["launcher"])),
    ],
)
def test_node_is_asked_what_its_arguments_do(ferrule, nodeargs, expected):
    files = NODE | {"setup.js": 'require("ferrule/register");'} | manifest("nodejs", nodeargs=nodeargs)
    assert verdict(ferrule("doctor --json", files)) == expected


def test_the_fix_for_nodeargs_keeps_those_that_are_there(ferrule):
    result = ferrule("doctor --json", NODE | manifest("nodejs", nodeargs="--no-warnings"))
    assert f"`nodeargs: {PRELOAD} --no-warnings`" in fixes(result)[0]
    assert result.json["paths"] == []


def test_a_preload_from_the_shell_alone(ferrule):
    result = ferrule("doctor --json", NODE | manifest("nodejs"), env={"NODE_OPTIONS": PRELOAD})
    assert verdict(result) == (True, ["nodeargs"])


def test_packages_are_looked_for_from_main(ferrule, tmp_path_factory):
    root = tmp_path_factory.mktemp("elsewhere")
    (root / "Pulumi.yaml").write_text(manifest("nodejs", "app/", nodeargs=PRELOAD)["Pulumi.yaml"])
    modules = root / "app/node_modules"
    modules.mkdir(parents=True)
    write_program(root / "app", NODE)
    doctor = ["doctor", "--json", root / "app"]
    assert verdict(ferrule(doctor)) == (None, ["no-launcher"])
    (modules / "@pulumi").symlink_to(TESTS / "node_modules/@pulumi")
    assert verdict(ferrule(doctor)) == (False, ["not-installed"])
    (modules / "ferrule").symlink_to(TESTS / "node_modules/ferrule")
    assert verdict(ferrule(doctor)) == (True, [])


@pytest.mark.parametrize(("runtime", "code"), [("bun", "bun"), ("go", "runtime")])
def test_another_runtime(ferrule, runtime, code):
    assert verdict(ferrule("doctor --json", NODE | manifest(runtime, nodeargs=PRELOAD))) == (False, [code])


def test_an_imported_environment_may_switch_it_off(ferrule):
    files = PYTHON | manifest("python") | {"Pulumi.prod.yaml": "environment: [shop/aws]"}
    result = ferrule("doctor --json", files, env=OURS)
    assert verdict(result) == (None, ["environment"])
    inside = "doctor --stack prod --in-environment"
    assert fixes(result) == [f"pulumi env run shop/aws -- ferrule {inside}"]
    assert verdict(ferrule(f"{inside} --json", env=OURS)) == (True, [])


def test_a_program_that_lacks_its_config_is_on_ferrule_but_has_no_complete_list(ferrule):
    program = {"__main__.py": "import ferrule\nferrule.require()\nferrule.Config().require('size')"}
    result = ferrule("doctor", program | manifest("python"), env=OURS)
    assert (result.code, result.stdout.split()[0], "Every path" in result.stdout) == (1, "Yes:", False)
    assert verdict(ferrule("doctor --json --config size=1", env=OURS)) == (True, [])


def test_a_folder_without_a_project_is_wrong_usage(ferrule):
    result = ferrule("doctor", PYTHON)
    assert (result.code, "no Pulumi.yaml" in result.stderr) == (2, True)


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("options", "env", "on"),
    [
        ({"virtualenv": "ours"}, {"PULUMI_PYTHON_CMD": "{project}/official/bin/python"}, True),
        ({"virtualenv": "official"}, {}, False),
        ({"virtualenv": "ours"}, {"FERRULE": "0"}, False),
        ({}, {"PULUMI_PYTHON_CMD": "unstarted/bin/python"}, False),
        ({}, {"PULUMI_PYTHON_CMD": "", "PATH": "{project}/ours/bin:{path}"}, True),
        (
            {},
            {"PULUMI_PYTHON_CMD": "", "PATH": "{project}/official/bin:{path}", "VIRTUAL_ENV": "ours"},
            False,
        ),
    ],
)
def test_the_stock_python_host_agrees(ferrule, tmp_path_factory, options, env, on):
    with Stack(Engine.current(), tmp_path_factory.mktemp("real")) as stack:
        for name, make in {"ours": virtualenv, "official": official_only, "unstarted": never_started}.items():
            make(stack.project / name)
        stack.write({"__main__.py": "import pulumi; print('sdk', pulumi.Output.__module__)"})
        places = {"project": stack.project, "path": stack.command().env["PATH"]}
        stack.options, stack.env = options, {name: it.format(**places) for name, it in env.items()}
        assert f"sdk {'ferrule' if on else 'pulumi'}." in stack.preview().output
        assert ferrule(["doctor", "--json", stack.project], env=stack.command().env).json["active"] is on
