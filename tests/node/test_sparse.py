"""The check that reads only the declarations that it needs, against the compiler's whole one."""

import json
from pathlib import Path

from support import launch, write_program

SERVICE = {
    "package.json": "{}",
    "tsconfig.json": '{"compilerOptions": {"strict": true, "skipLibCheck": true}}',
    "index.ts": 'import * as aws from "@pulumi/aws";\nnew aws.sqs.Queue("jobs", { delaySeconds: 1 });',
}


def test_seeded_edits_get_the_compilers_verdict_code_and_types(node):
    result = node(Path(__file__).parent / "sparse", "compare.js", "small", "1", "16")
    assert result.returncode == 0, result.stdout
    totals = json.loads(result.stdout.splitlines()[-1])
    # A check that left everything to the whole program would agree too.
    assert min(totals["accepted"], totals["rejected"]) > totals["undecided"], totals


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
