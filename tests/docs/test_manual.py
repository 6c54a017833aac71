"""Runs the manual's examples.

Each Python and TypeScript block is a whole file, unless `<!-- fragment -->` stands above it. It must give no
warning, unless a text block with that warning comes right after it. A block under a file's name is part of a
walk-through, and runs there.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import write_program
from support.launch import environment
from support.tools import TESTS

MANUAL = TESTS.parent / "sdk-docs/manual"
FERRULE = Path(sys.executable).with_name("ferrule")
BLOCK = (
    r"^(<!-- fragment -->\s+|`\S+`:\n\n)?```(python|typescript)\n(.*?)^```\n"
    r"(?:\n```text\n(ferrule: .*?)\n```)?"
)
READ_STATE = "--config=ferrule:readState=true"
SUFFIXES = {"python": ".py", "typescript": ".ts"}


def page(name):
    return (MANUAL / f"{name}.md").read_text(encoding="utf-8")


def examples(name):
    blocks = re.findall(BLOCK, page(name), re.MULTILINE | re.DOTALL)
    return [
        (SUFFIXES[language], code, warning) for fragment, language, code, warning in blocks if not fragment
    ]


def rows(name, heading):
    """The cells of the table that starts with `heading`."""
    lines = page(name).split(f"\n{heading}\n")[1].split("\n\n")[0].splitlines()[1:]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


@pytest.fixture
def run(tmp_path):
    def run(files, *argv, status=0):
        # Checking a provider package's types takes long, and says nothing about the example.
        env = environment("ferrule") | {"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
        done = subprocess.run(
            argv, cwd=write_program(tmp_path, files), env=env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout.replace(f"{tmp_path}/", "")

    return run


@pytest.mark.parametrize(
    ("suffix", "code", "warning"),
    [
        pytest.param(*example, id=f"{source.stem}-{number}")
        for source in sorted(MANUAL.glob("*.md"))
        for number, example in enumerate(examples(source.stem), 1)
    ],
)
def test_an_example_runs(suffix, code, warning, run):
    file = f"example{suffix}"
    if "def test_" in code:
        run({file: code}, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", file)
    elif "node:test" in code:
        compile_ = [TESTS / "node_modules/.bin/tsc", "--noCheck", "--module", "node16", "--noResolve", file]
        run({file: code}, *compile_)
        run({}, "node", "--require", "ferrule/register", "--test", "example.js")
    else:
        plan = json.loads(run({file: code}, FERRULE, "plan", file, "--json", READ_STATE))
        assert plan["warnings"] == ([warning] if warning else [])


@pytest.mark.parametrize("file", ["options.py", "options.ts"])
def test_the_example_of_each_option_runs(file, run):
    code = (TESTS.parent / "examples/options" / file).read_text(encoding="utf-8")
    found = json.loads(run({file: code}, FERRULE, "inspect", file, "--json"))
    # `id` reads from the cloud, and only an engine runs `stateMigrations`.
    codes = [warning.split()[-1] for warning in found["warnings"]]
    assert (codes, found["error"]) == (["[missing-mock]", "[incomplete-plan]"], None)
    assert len(found["requests"]) > len(list((MANUAL / "options").iterdir()))


def test_the_example_of_each_setting_is_accepted(run):
    lines = re.findall(r"^  ferrule:.*\n", page("settings"), re.MULTILINE)
    assert len(lines) == page("settings").count("\n## `ferrule:")
    files = {
        "Pulumi.yaml": "name: project\nruntime: python\n",
        "Pulumi.dev.yaml": "config:\n" + "".join(lines),
        "__main__.py": "import pulumi\npulumi.CustomResource('aws:ec2/vpc:Vpc', 'vpc', {})",
    }
    assert json.loads(run(files, FERRULE, "plan", ".", "--json"))["warnings"] == []


def test_each_path_in_the_table_gives_its_warning_and_its_fix_gives_none(run):
    table = rows("warnings", "| Path | The warning says | Write |")
    inputs = {
        "spec": {"replicas": 1, "minReadySeconds": 1},
        "tags": {"team": "red", "autoscaled": "yes"},
        "labels": {"app.example/tier": "web"},
        "rules": [{"cidr": "10.0.0.0/8"}],
        "policy": '{"Statement": []}',
    }
    lines = [
        f"CustomResource('lab:index:Thing', 'r{number}-{column}', {inputs}, "
        f"ResourceOptions(ignore_changes=[{row[column].strip('`')!r}]))"
        for number, row in enumerate(table)
        for column in (0, 2)
    ]
    program = "\n".join(["from pulumi import CustomResource, ResourceOptions", *lines])
    warnings = json.loads(run({"paths.py": program}, FERRULE, "plan", "paths.py", "--json", READ_STATE))[
        "warnings"
    ]
    assert len(warnings) == len(table)
    for number, (_, says, fix) in enumerate(table):
        (warning,) = (warning for warning in warnings if f'"r{number}-0"' in warning)
        assert says in warning
        assert fix in warning
