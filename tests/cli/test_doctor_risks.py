"""What `doctor` says that a switch could change or rule out."""

import json

import pytest
from support import launch, write_program
from support.compilers import MODULE, Toolchains, pinned, tsconfig
from support.tools import TESTS

from .programs import source
from .test_doctor import NODE, OURS, PRELOAD, PYTHON, manifest, verdict

PROJECTS = {"python": manifest("python"), "node": manifest("nodejs", nodeargs=PRELOAD)}
ENTRIES = {"python": "__main__.py", "node": "index.js"}


def risks(result):
    assert verdict(result) == (True, [])
    return {risk["code"]: risk["problem"] for risk in result.json["risks"]}


def test_what_only_ferrule_accepts_closes_the_way_back(ferrule, language):
    program = source(
        language,
        python="""import ferrule
ferrule.lifecycle("lab:*", delete_before_replace=True)
rule = {"type": "lab:*", "delete_before_replace": True}
pulumi.ComponentResource("my:index:Group", "group", {}, pulumi.ResourceOptions(descendants=[rule]))
from pulumi_kubernetes.core.v1 import ConfigMap
ConfigMap("a", opts=pulumi.ResourceOptions(ignore_all_except=["data"]))""",
        node="""require("ferrule").lifecycle({type: "lab:*", deleteBeforeReplace: true});
const rule = {type: "lab:*", deleteBeforeReplace: true};
new pulumi.ComponentResource("my:index:Group", "group", {}, {descendants: [rule]});
new (require("@pulumi/kubernetes/core/v1").ConfigMap)("a", {}, {ignoreAllExcept: ["data"]});""",
    )
    found = risks(ferrule("doctor --json", PROJECTS[language] | {ENTRIES[language]: program}, env=OURS))
    option = {"python": "`ignore_all_except`", "node": "`ignoreAllExcept`"}[language]
    assert [it for it in ("lifecycle at", "`descendants`", option) if it not in found["no-way-back"]] == []


def test_a_form_that_only_ferrule_accepts_is_named_even_if_its_warning_is_off(ferrule):
    files = PROJECTS["python"] | {
        "__main__.py": source("python", 'thing("a", {}, aliases=[{"name": "old"}])')
    }
    result = ferrule(
        ["doctor", "--json", "--config", 'ferrule:checks={"ferrule-only": "allow"}'], files, env=OURS
    )
    assert "alias" in risks(result)["no-way-back"]


def test_two_copies_of_a_node_package(ferrule, tmp_path):
    def package(version, **fields):
        return json.dumps({"version": version, **fields})

    provider = {"pulumi": {"resource": True}}
    files = (
        NODE | PROJECTS["node"] | {"package.json": package("1.0.0", dependencies={"lab": "2", "kit": "1"})}
    )
    files |= {
        "node_modules/lab/package.json": package("2.0.0", **provider),
        "node_modules/kit/package.json": package("1.0.0", dependencies={"lab": "1", "ferrule": "*"}),
        "node_modules/unused/node_modules/lab/package.json": package("0.1.0", **provider),
    }
    (tmp_path / "node_modules").mkdir()
    for name in ("@pulumi", "ferrule"):
        (tmp_path / "node_modules" / name).symlink_to(TESTS / "node_modules" / name)
    assert risks(ferrule("doctor --json", files)) == {}
    nested = {"node_modules/kit/node_modules/lab/package.json": package("1.0.0", **provider)}
    problem = risks(ferrule("doctor --json", nested))["two-copies"]
    assert problem.startswith("`lab` is installed 2 times")
    assert problem.splitlines()[1:] == [
        f"2.0.0 in {tmp_path}/node_modules/lab",
        f"1.0.0 in {tmp_path}/node_modules/kit/node_modules/lab",
    ]


def test_two_copies_of_a_python_package(ferrule, tmp_path):
    files = (
        PYTHON
        | PROJECTS["python"]
        | {"vendor/pulumi-3.1.0.dist-info/METADATA": "Name: pulumi\nVersion: 3.1.0"}
    )
    result = ferrule("doctor", files, env=OURS | {"PYTHONPATH": str(tmp_path / "vendor")})
    assert (result.code, "risk: `pulumi` is installed 2 times" in result.stdout) == (0, True)
    assert f"3.1.0 in {tmp_path}/vendor" in result.stdout


@pytest.mark.parametrize("fields", [{}, {"type": "module"}])
def test_typescript_that_both_launchers_compile_alike_is_no_risk(ferrule, fields):
    files = PROJECTS["node"] | {
        "package.json": json.dumps(fields),
        "index.ts": "export const size: number = 1;",
    }
    assert risks(ferrule("doctor --json", files)) == {}


def test_a_ferrule_that_cannot_say_how_it_compiles_is_a_finding(ferrule, tmp_path):
    installed = TESTS / "node_modules"
    package = json.loads((installed / "ferrule/package.json").read_text())
    del package["exports"]["./toolchain"]
    (tmp_path / "node_modules/ferrule").mkdir(parents=True)
    for name in ("@pulumi", "ferrule/bindings-node"):
        (tmp_path / "node_modules" / name).symlink_to(installed / name)
    files = NODE | PROJECTS["node"] | {"node_modules/ferrule/package.json": json.dumps(package)}
    assert verdict(ferrule("doctor --json", files)) == (True, ["outdated"])


#: Exports the text of a function, which is what a serialized function puts into the state.
FUNCTION = {"index.ts": "export const one = () => 1, text = String((size: number) => size + one());"}


@pytest.mark.e2e
def test_a_slow_type_check_is_explained_even_if_only_a_run_shows_its_cause(ferrule, tmp_path):
    files = {"index.ts": 'declare const require: any; require("./late");', "late.ts": "export {};"}
    Toolchains(tmp_path).write(tmp_path / "app", "5.9 with ts-node", PROJECTS["node"] | tsconfig() | files)
    assert (
        "late.ts, which the files before it don't import" in risks(ferrule("doctor app --json"))["slow-check"]
    )
    assert "slow-check" not in risks(ferrule("doctor app --json", {"app/index.ts": 'import "./late";'}))


@pytest.mark.e2e
def test_typescript_7_closes_the_way_back(ferrule, tmp_path):
    folder = Toolchains(tmp_path).write(tmp_path / "app", "7", PROJECTS["node"] | tsconfig() | FUNCTION)
    assert launch(folder, "official").code != 0
    assert "can't use TypeScript 7" in risks(ferrule("doctor app --json"))["no-way-back"]


@pytest.mark.e2e
@pytest.mark.parametrize(("kind", "official"), [({}, "TypeScript 3.8.3"), (MODULE, "Node's type stripping")])
def test_typescript_7_that_the_official_launcher_does_not_find_changes_the_emit(
    ferrule, tmp_path_factory, kind, official
):
    top = tmp_path_factory.mktemp("emit")
    workspace = Toolchains(top).write(top / "workspace", "5.9", {})
    (workspace / "node_modules/typescript").unlink()
    (workspace / "app/node_modules").mkdir(parents=True)
    (workspace / "app/node_modules/typescript").symlink_to(pinned() / "typescript-7")
    files = PROJECTS["node"] | {"package.json": "{}"} | kind | tsconfig() | FUNCTION
    folder = write_program(workspace / "app", files)
    theirs, ours = launch(folder, "official"), launch(folder)
    result = ferrule(["doctor", folder, "--json"])
    assert (theirs.code, ours.code) == (0, 0), theirs.output + ours.output
    assert theirs.monitor.stack_outputs() != ours.monitor.stack_outputs()
    assert verdict(result) == (True, ["changed-emit"])
    assert f"with {official}, and Ferrule with TypeScript 7." in result.json["findings"][0]["problem"]
