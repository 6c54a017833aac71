"""Runs the manual's examples.

Each Python and TypeScript block is a whole file, unless `<!-- fragment -->` stands above it. It must
give no warning, unless a text block with that warning comes right after it.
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
BLOCK = r"^(<!-- fragment -->\s+)?```(python|typescript)\n(.*?)^```\n(?:\n```text\n(ferrule: .*?)\n```)?"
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


@pytest.mark.parametrize(("suffix", "code", "_"), examples("getting-started"), ids=SUFFIXES)
def test_getting_started_plans_a_replacement(suffix, code, _, run):
    before, after = f"web{suffix}", f"web3{suffix}"
    files = {before: code, after: re.sub(r'(replicas"?): 1', r"\1: 3", code)}
    plan = run(files, FERRULE, "plan", after, "--before", before, "--deny", "replace,delete", status=3)
    assert "spec.replicas" in plan


def test_the_readme_shows_a_real_warning_and_a_real_gate(run):
    readme = (TESTS.parent / "README.md").read_text(encoding="utf-8")
    code, command, shown = re.search(
        r"```python\n(.*?)```\s+```console\n\$ (.*?)\n(.*?)```", readme, re.S
    ).groups()
    rules = json.dumps({"aws:rds:Instance": {"forceNew": ["engine"]}})
    run(
        {"db.py": code.replace("mysql", "postgres"), "rules.json": rules},
        "git",
        "init",
        "--initial-branch=main",
    )
    run({}, "git", "add", ".")
    run({}, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=before")
    lines = iter(run({"db.py": code}, FERRULE, *command.split()[1:], status=3).splitlines())
    assert [line for line in shown.splitlines() if line not in lines] == []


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
