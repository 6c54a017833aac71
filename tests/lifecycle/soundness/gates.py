"""Reads scenarios with what the engine made of them, and writes what each gate would let pass.

It runs in a process of its own, in which `pulumi` is Ferrule. Each scenario is planned alone, since an
uncertain function result makes the whole stack uncertain.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from ferrule._tools import run_cli
from ferrule.testing import Stack

from .engine import PROVIDER_RULE, config
from .generate import names_of
from .program import declare

PASSPHRASE = "PULUMI_CONFIG_PASSPHRASE"


#: Stands in for the CLI, and repeats what it wrote for one scenario.
REPLAY = '#!/bin/sh\ncat calls > "$PULUMI_DEBUG_GRPC"\ncat preview\n'


def _stack(scenario, **options):
    prefix, module = f"s{scenario['seed']}_", f"{scenario['package']}:s{scenario['seed']}"
    rule = scenario["provider"] | {"forceNew": [*scenario["provider"]["forceNew"], "capacity"]}
    rules = {f"{module}:Thing": rule, "pulumi:providers:*": PROVIDER_RULE}
    cases = [{"args": {"name": name}, "result": {"found": f"found-{name}"}} for name in ("first", "second")]
    by_arguments = scenario["mocks"] == "arguments"
    mocks = {
        "invokes": {
            f"{module}:lookup": cases if by_arguments else cases[0]["result"],
            f"{module}:describe": [{"args": {"id": f"{prefix}source-1"}, "result": {"size": 1}}],
        },
        "outputs": {f"{prefix}seen": {"size": 1}} if by_arguments else {},
    }
    return Stack(rules=rules if scenario["ruled"] else {}, mocks=mocks, **options)


def _holds(assertion, *arguments):
    try:
        assertion(*arguments)
    except AssertionError:
        return False
    return True


def _by_plan(stack, scenario, names):
    plan = stack.plan(lambda: declare(scenario, "after"), config(scenario, "after"))
    return {
        "kept": [name for name in names if _holds(plan.assert_kept, name)],
        "same": [name for name in names if _holds(plan.assert_same, name)],
        "denied nothing": _holds(plan.assert_no_changes),
    }


def _by_preview(source, names):
    def passes(*conditions):
        return run_cli(["preview", *map(str, source), *conditions], sys.executable) == 0

    return {
        "kept": [name for name in names if passes("--keep", name)],
        "same": [],
        "denied nothing": passes("--deny", "replace,delete"),
    }


def judge(scenario, observed, folder):
    names = names_of(scenario)
    for part in ("export", "preview"):
        (folder / part).write_text(json.dumps(observed[part]))
    (folder / "calls").write_text("".join(f"{line}\n" for line in observed["calls"]))
    os.environ.pop(PASSPHRASE, None)
    if scenario["passphrase"]:
        os.environ[PASSPHRASE] = "test"
    replayed = _stack(scenario)
    replayed.up(lambda: declare(scenario, "before"), config(scenario, "before"))
    return {
        "plan --before": _by_plan(replayed, scenario, names),
        "plan --state": _by_plan(_stack(scenario, state=folder / "export"), scenario, names),
        "preview": _by_preview([folder], names),
        "preview --from": _by_preview(["--from", folder / "preview"], names),
    }


def main():
    cases = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        cli = Path(folder, "pulumi")
        cli.write_text(REPLAY)
        cli.chmod(0o755)
        os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]
        verdicts = [judge(scenario, observed, Path(folder)) for scenario, observed in cases]
    Path(sys.argv[1]).write_text(json.dumps(verdicts))


if __name__ == "__main__":
    main()
