"""The check that reads only the declarations that it needs, against the compiler's whole one."""

import json
from pathlib import Path

import pytest
from support import launch, write_program
from support.compilers import pinned, tsconfig

SERVICE = {
    "package.json": "{}",
    "tsconfig.json": '{"compilerOptions": {"strict": true, "skipLibCheck": true}}',
    "index.ts": 'import * as aws from "@pulumi/aws";\nnew aws.sqs.Queue("jobs", { delaySeconds: 1 });',
}


@pytest.mark.parametrize(
    "tools",
    [
        [],
        *(pytest.param(it, marks=pytest.mark.slow) for it in (["typescript-6"], ["typescript-6", "ts-node"])),
    ],
    ids=["5.9", "6", "6 with ts-node"],
)
def test_seeded_edits_get_the_compilers_verdict_code_and_types(node, tools):
    folders = [pinned() / name for name in tools]
    result = node(Path(__file__).parent / "sparse", "compare.js", "small", "1", "12", *folders)
    assert result.returncode == 0, result.stdout
    totals = json.loads(result.stdout.splitlines()[-1])
    # A check that left everything to the whole program would agree too.
    assert min(totals["accepted"], totals["rejected"], totals["withCopies"]) > totals["undecided"], totals


def test_an_error_in_a_service_that_the_last_run_never_read_stops_the_run(tmp_path):
    folder, env = write_program(tmp_path / "app", SERVICE), {"FERRULE_CACHE_DIR": str(tmp_path / "cache")}
    assert launch(folder, env=env).code == 0
    wrong = '\nnew aws.ec2.SecurityGroup("web", { ingress: [{ protocol: 6, fromPort: 1, toPort: 1 }] });'
    (folder / "index.ts").write_text(SERVICE["index.ts"] + wrong)
    run = launch(folder, env=env)
    assert (run.code, run.monitor.requests()) == (32, [])
    assert "index.ts(3,48): error TS2322" in run.output


def test_an_error_reads_as_under_a_checker_that_had_seen_the_earlier_files(tmp_path):
    """A union's members are printed in the order in which the checker first met them."""
    files = {
        "index.ts": 'import "./sizes";\nexport const first: "large" = "large";',
        "sizes.ts": 'export function size(): "small" | "large" { return "none"; }',
    }
    run = launch(write_program(tmp_path, SERVICE | files))
    assert """is not assignable to type '"large" | "small"'""" in run.output


def why_slow(node, folder, env):
    """What `doctor` is told about the last check."""
    script = "node_modules/ferrule/bindings-node/lib/toolchain.js"
    result = node(folder, script, ".", env=env | {"PULUMI_NODEJS_TYPESCRIPT": "true"})
    return json.loads(result.stdout.splitlines()[-1]).get("slowCheck")


@pytest.mark.e2e
@pytest.mark.parametrize("toolchain", ["6 with ts-node", pytest.param("6", marks=pytest.mark.slow)])
def test_a_workspace_with_two_copies_of_a_package_gets_the_sparse_check(
    toolchains, tmp_path, node, toolchain
):
    ids = {
        "package.json": '{"name": "ids", "version": "1.0.0"}',
        "index.d.ts": 'export * from "./id";',
        "id.d.ts": "export declare class Id { private brand: 1 }",
    }
    source = 'import type { Id } from "ids"; import { make } from "library"; export const id: TYPE = make();'
    files = {
        f"{package}/node_modules/ids/{name}": ids[name] for package in ("app", "library") for name in ids
    }
    files["library/index.ts"] = 'import type { Id } from "ids"; export const make = () => 7 as unknown as Id;'
    files |= {
        "app/tsconfig.json": tsconfig(rootDir="..")["tsconfig.json"],
        "app/index.ts": source.replace("TYPE", "Id"),
    }
    app = toolchains.write(tmp_path / "workspace", toolchain, files) / "app"
    for name, target in {"library": "../../library", "ferrule": "../../node_modules/ferrule"}.items():
        (app / "node_modules" / name).symlink_to(target)
    env = {"FERRULE_CACHE_DIR": str(tmp_path / "cache")}
    run = launch(app, env=env)
    assert (run.code, run.monitor.stack_outputs()) == (0, {"id": 7}), run.output
    assert why_slow(node, app, env) is None
    (app / "index.ts").write_text(source.replace("TYPE", "Id[]"))
    assert "error TS2740" in launch(app, env=env).output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("toolchain", "files", "reason"),
    [
        ("6", tsconfig(stableTypeOrdering=True), "`stableTypeOrdering`"),
        ("6 with ts-node", tsconfig(stableTypeOrdering=True), "`stableTypeOrdering`"),
        ("6 with ts-node", tsconfig({"compilerHost": True}), "ts-node has the option `compilerHost`"),
        ("6 with ts-node", tsconfig(types=["missing"]), "Cannot find type definition file for 'missing'"),
    ],
)
def test_the_reason_for_a_full_check_is_reported(toolchains, tmp_path, node, toolchain, files, reason):
    folder = toolchains.write(tmp_path / "app", toolchain, files | {"index.ts": "export const size = 1;"})
    assert reason in why_slow(node, folder, {"FERRULE_CACHE_DIR": str(tmp_path / "cache")})
