"""Reads scenarios with what the engine made of them, and prints which resources each gate would keep.

It runs in a process of its own, in which `pulumi` is Ferrule. Each scenario is planned alone, since a doubt
about a function is one about the whole stack.
"""

import contextlib
import json
import os
import sys
import tempfile
from pathlib import Path

from ferrule._native import run_cli
from ferrule.testing import Stack

from .engine import PROVIDER_RULE, config
from .program import declare

PASSPHRASE = "PULUMI_CONFIG_PASSPHRASE"


def _stack(scenario, **options):
    package = scenario["package"]
    rules = {
        f"{package}:s{scenario['seed']}:Thing": scenario["provider"],
        "pulumi:providers:*": PROVIDER_RULE,
    }
    cases = [{"args": {"name": name}, "result": {"found": f"found-{name}"}} for name in ("first", "second")]
    mock = cases if scenario["mocks"] == "arguments" else cases[0]["result"]
    mocks = {"invokes": {f"{package}:index:lookup": mock}}
    return Stack(rules=rules if scenario["ruled"] else {}, mocks=mocks, **options)


def _kept_by_plan(stack, scenario, names):
    plan = stack.plan(lambda: declare(scenario, "after"), config(scenario, "after"))
    kept = []
    for name in names:
        with contextlib.suppress(AssertionError):
            plan.assert_kept(name)
            kept.append(name)
    return kept


def _kept_by_preview(file, names):
    return [
        name
        for name in names
        if run_cli(["preview", "--from", str(file), "--keep", name], sys.executable) == 0
    ]


def judge(scenario, observed, folder):
    names = [f"s{scenario['seed']}_{resource['name']}" for resource in scenario["before"]]
    for part in ("export", "preview"):
        (folder / part).write_text(json.dumps(observed[part]))
    os.environ.pop(PASSPHRASE, None)
    if scenario["passphrase"]:
        os.environ[PASSPHRASE] = "test"
    replayed = _stack(scenario)
    replayed.up(lambda: declare(scenario, "before"), config(scenario, "before"))
    return {
        "plan --before": _kept_by_plan(replayed, scenario, names),
        "plan --state": _kept_by_plan(_stack(scenario, state=folder / "export"), scenario, names),
        "preview": _kept_by_preview(folder / "preview", names),
    }


def main():
    cases = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [judge(scenario, observed, Path(folder)) for scenario, observed in cases]
    Path(sys.argv[1]).write_text(json.dumps(verdicts))


if __name__ == "__main__":
    main()
