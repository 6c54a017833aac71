"""What Ferrule's host leaves to the stock host."""

import shutil
import sys
from pathlib import Path

import pytest
from support import Engine
from support.stock_hosts import ON_PATH

#: What a call that goes to a broken stock host fails with.
FORWARDED = "failed: it printed no port"


def provider(**fields):
    return {"name": "@pulumi/a", "version": "1.0.0", "pulumi": {"resource": True}} | fields


def test_a_known_set_up_needs_no_stock_host(project):
    project.break_stock_host()
    preview = project.preview()
    assert (preview.code, preview.host) == (0, "ferrule")


@pytest.mark.parametrize(
    "manifest",
    [
        provider(pulumi={"Resource": True}),
        provider(main=False),
        pytest.param(provider(name="other"), marks=pytest.mark.slow),
        pytest.param({"name": "@pulumi/pulumi", "version": "2.0.0"}, marks=pytest.mark.slow),
        pytest.param(
            '{"Pulumi": {"resource": true, "name": "a"}, "version": "1.0.0"}', marks=pytest.mark.slow
        ),
    ],
)
def test_an_unusual_node_package_is_judged_by_the_stock_host(project_in, manifest):
    project = project_in("node")
    project.write({"node_modules/a/package.json": manifest})
    project.break_stock_host()
    assert FORWARDED in project.preview().output


@pytest.mark.parametrize(
    ("files", "env", "options"),
    [
        ({}, {}, {"virtualenv": "missing"}),
        ({"pip.conf": "[global]\nuser = true\n"}, {"PIP_CONFIG_FILE": "pip.conf"}, {}),
        pytest.param({}, {"PIP_EXCLUDE": "pulumi-aws"}, {}, marks=pytest.mark.slow),
        pytest.param({"lib/a.egg-link": "."}, {"PYTHONPATH": "lib"}, {}, marks=pytest.mark.slow),
        pytest.param({}, {}, {"toolchain": "uv"}, marks=pytest.mark.slow),
    ],
)
def test_an_unusual_python_environment_is_judged_by_the_stock_host(project_in, files, env, options):
    project = project_in("python")
    project.write(files)
    project.stack.options = options
    project.break_stock_host()
    assert FORWARDED in project.preview(env=env).output


def test_a_program_runs_under_the_stock_host_that_listed_its_packages(project_in):
    """Only the stock host can say which plugin version a pre-release stands for."""
    project = project_in("python")
    project.write({"lib/pulumi_early-1.0a2.dist-info/METADATA": "Name: pulumi-early\nVersion: 1.0a2\n"})
    preview = project.preview(env={"PYTHONPATH": str(project.folder / "lib")})
    assert (preview.code, preview.host) == (0, "stock")
    assert "early v1.0.0-alpha.2" in preview.versions
    assert "ferrule-language-host" not in preview.seen["env"]["PATH"]


def test_a_provider_in_source_form_is_run_by_the_stock_host(project_in):
    project = project_in("python")
    serve = f"import time\nprint({project.stack.provider.port}, flush=True)\ntime.sleep(100)\n"
    runtime = {"name": "python", "options": {"virtualenv": sys.prefix}}
    project.write({"own/PulumiPlugin.yaml": {"runtime": runtime}, "own/__main__.py": serve})
    project.manifest = {"plugins": {"providers": [{"name": "own", "path": "own"}]}}
    preview = project.preview(env={"TYPE": "own:index:Thing"})
    assert (preview.code, preview.host) == (0, "ferrule"), preview.output
    assert len(preview.answers("Check")) == 1


def test_a_host_that_is_a_script_is_not_bypassed(project_in):
    project = project_in("python")
    stock = ON_PATH["python"] or project.stack.engine.hosts / "pulumi-language-python"
    wrapper = project.bin / "pulumi-language-python"
    wrapper.unlink(missing_ok=True)
    wrapper.write_text(f'#!/bin/sh\nWRAPPED=yes exec "{stock}" "$@"\n')
    wrapper.chmod(0o755)
    assert project.preview().seen["env"]["WRAPPED"] == "yes"


@pytest.mark.slow
def test_an_unknown_cli_gets_its_own_host(project_in):
    project, old = project_in("python"), Engine.old()
    for name in ("pulumi", "pulumi-language-python"):
        (project.bin / name).unlink(missing_ok=True)
        (project.bin / name).symlink_to(old.hosts / name)
    preview = project.preview()
    assert (preview.code, preview.host) == (0, "stock"), preview.output
    assert Path(preview.seen["interpreter"][1]) == old.python_launcher
    assert "ferrule-language-host" not in preview.output + preview.seen["env"]["PATH"]


@pytest.mark.slow
def test_a_host_in_place_of_the_bundled_one_is_not_bypassed(project_in):
    project = project_in("python")
    bundle = project.stack.folder / "bundle"
    bundle.mkdir()
    shutil.copy(project.stack.engine.cli, bundle)
    shutil.copy(shutil.which("false"), bundle / "pulumi-language-python")
    (project.bin / "pulumi").unlink()
    (project.bin / "pulumi").symlink_to(bundle / "pulumi")
    assert project.preview().host == "stock"


def test_up_previews_under_ferrules_host_and_updates_under_the_stock_one(project_in):
    project = project_in("python")
    program = project.folder / "__main__.py"
    note = 'with open("parents", "a") as file:\n    file.write(seen["parent"])\n'
    program.write_text(program.read_text() + note)
    result = project.preview("--yes", verb="up")
    assert result.code == 0, result.output
    parents = (project.folder / "parents").read_text().splitlines()
    assert ["/ferrule-language-host/" in parent for parent in parents] == [True, False]
    assert list(project.stack.resources()) == ["thing"]
