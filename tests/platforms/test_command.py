"""The `ferrule` command and the testing API, which start children."""

import json
import shutil
import subprocess
import time

import pytest

PET = "random:index/randomPet:RandomPet"
REPLACED = "create-replacement replace delete-replaced"

# Node stands in for the Pulumi CLI, and takes the word `preview` for this script.
PREVIEW = """
const fs = require("node:fs");
const finish = () => console.log('{"steps": [], "changeSummary": {}}');
if (!process.env.WAIT) finish();
else {
  const timer = setInterval(() => {}, 1000);
  const cleanUp = () => (console.error("cleaned up"), finish(), clearInterval(timer));
  for (const name of ["SIGINT", "SIGBREAK"]) process.on(name, () => setTimeout(cleanUp, 200));
  fs.writeFileSync("ready", "");
}
"""


@pytest.fixture
def shop(project, language):
    """A project as an editor on Windows saves it."""
    runtime, entry = {"python": ("python", "__main__.py"), "node": ("nodejs", "index.ts")}[language]
    project.write("shop/Pulumi.yaml", f"\ufeffname: shop\nruntime: {runtime}\nmain: src/\n")
    project.write("shop/Pulumi.dev.yaml", "config:\n  shop:tier: web\n")
    project.write("rules.json", "\ufeff" + json.dumps({PET: {}}, indent=2))
    return project.copy("platforms", "pet", f"shop/src/{entry}")


@pytest.fixture
def ferrule(machine, modules, project, language):
    def run(*words, **options):
        return machine.run(*machine.ferrule(language, modules), *words, cwd=project.folder, **options)

    return run


def ops(result):
    assert result.stdout, result.stderr
    return " ".join(step["op"] for step in json.loads(result.stdout)["steps"] if step["name"] == "pét")


def test_a_plan_and_its_gate(ferrule, project, shop):
    shutil.copytree(project.folder / "shop", project.folder / "before")
    project.write("shop/Pulumi.dev.yaml", "config:\n  shop:tier: db\n")
    result = ferrule("plan", "shop", "--before", "before", "--rules", "rules.json", "--keep", "pét", "--json")
    assert (ops(result), result.code) == (REPLACED, 3), result.stderr
    assert "would replace `pét`" in result.stderr
    assert "`separator`" in result.stdout
    assert "\\\\?\\" not in result.stdout.replace("\\\\", "\\")


def test_a_plan_against_a_git_revision(machine, ferrule, project, shop):
    if machine.is_wine:
        pytest.skip("Wine 8 has no junctions, and no git")
    settings = ["-c", "user.name=tests", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "--message", "Before"]):
        subprocess.run(["git", *settings, *words], cwd=project.folder, check=True)
    project.write("shop/Pulumi.dev.yaml", "config:\n  shop:tier: db\n")
    assert ops(ferrule("plan", "shop", "--before", "git:HEAD", "--rules", "rules.json", "--json")) == REPLACED


def test_a_plugin_that_is_not_asked_is_a_doubt_that_stops_the_gate(machine, ferrule, project, shop):
    urn = "urn:pulumi:dev::shop::{}::{}".format
    stack, provider = urn("pulumi:pulumi:Stack", "shop-dev"), urn("pulumi:providers:random", "default")
    inputs = {"keepers": {"tier": "web"}, "length": 3}
    resources = [
        {"urn": stack, "type": "pulumi:pulumi:Stack"},
        {"urn": provider, "type": "pulumi:providers:random", "custom": True, "id": "1"},
        {"urn": urn(PET, "pét"), "type": PET, "custom": True, "id": "2", "inputs": inputs, "outputs": inputs}
        | {"parent": stack, "provider": f"{provider}::1"},
    ]
    project.write("state.json", json.dumps({"version": 3, "deployment": {"resources": resources}}, indent=2))
    env = {"PULUMI_HOME": machine.spell(project.folder), "PULUMI_IGNORE_AMBIENT_PLUGINS": "true"}
    result = ferrule("plan", "shop", "--state", "state.json", "--providers", "--keep", "pét", env=env)
    assert result.code == 3, result.output
    assert ("only on Linux and macOS" if machine.is_windows else "is not installed") in result.stdout


def test_doctor_asks_the_platforms_interpreter(machine, ferrule, project, language, shop):
    if language == "node":
        runtime = "{name: nodejs, options: {nodeargs: --require ferrule/register}}"
        project.write("shop/Pulumi.yaml", f"name: shop\nruntime: {runtime}\nmain: src/\n")
    env = machine.path_with(machine.node.parent) | {"PULUMI_PYTHON_CMD": machine.spell(machine.python)}
    result = ferrule("doctor", "shop", "--json", env=env)
    assert (result.code, json.loads(result.stdout)["active"]) == (0, True), result.output


def test_the_testing_api(machine, project, language, shop):
    preload = ["--require", "ferrule/register"] if language == "node" else []
    program = project.copy("platforms", "unit")
    printed = machine.check(machine.interpreter(language), *preload, program, cwd=project.folder)
    assert printed.splitlines() == [REPLACED, f"same {REPLACED}", "mocked-db", "mocked-cache"]


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_preview_runs_the_cli_and_outlasts_it(machine, ferrule, project, is_interrupted):
    project.write("preview.js", PREVIEW)
    (tools := project.folder / "tools").mkdir()
    (tools / ("pulumi.exe" if machine.is_windows else "pulumi")).symlink_to(machine.node)

    def during(interrupt):
        deadline = time.monotonic() + 300
        while is_interrupted and not (project.folder / "ready").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        is_interrupted and interrupt()

    result = ferrule("preview", env=machine.path_with(tools) | {"WAIT": "1" * is_interrupted}, during=during)
    assert result.code == is_interrupted, result.output
    assert ("cleaned up" in result.stderr) == ("was interrupted" in result.stdout) == is_interrupted
