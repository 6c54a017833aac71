"""Checks that no gate keeps a resource that a real `pulumi up` destroys: `make prove-gate SEEDS=0:2000`."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from support.launch import environment
from support.tools import TESTS

from .engine import deploy
from .generate import names_of, scenario

GATES = ["plan --before", "plan --state", "preview", "preview --from"]
#: The most that `preview --keep` may stop of the resources in changes that destroy nothing.
MAX_FALSE_STOPS = 0.08
#: How many scenarios share a stack. The engine's own cost grows faster than a stack does.
PER_STACK = 100


@dataclass
class Tally:
    #: `(seed, gate, claim)` for each claim of a gate that the deployment proved wrong.
    unsound: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)

    def add(self, scenario, observed, passed):
        """A name stands for a resource and all that is under it, as it does for `--keep`."""
        parents = {it["urn"]: it.get("parent") for it in observed["export"]["deployment"]["resources"]}
        doomed = set()
        for urn in observed["destroyed"]:
            while urn:
                doomed.add(urn.rpartition("::")[2])
                urn = parents[urn]
        names = set(names_of(scenario))
        changed = {urn.rpartition("::")[2] for urn in observed["destroyed"] + observed["updated"]}
        is_informed = scenario["ruled"] and scenario["passphrase"] and scenario["mocks"] == "arguments"
        groups = ["all"]
        if not names & doomed:
            groups += [
                "harmless",
                "previews" if scenario["previews"] else "echoes",
                *["informed"] * is_informed,
            ]
        self.counts.update(scenarios=1, failed=observed["failed"], destroyed=len(names & doomed))
        for group in groups:
            self.counts.update({(group, "scenarios"): 1, (group, "survivors"): len(names - doomed)})
            for gate in GATES:
                self.counts[group, gate] += len(names - doomed - set(passed[gate]["kept"]))
        for gate, verdict in passed.items():
            wrong = [f"keeps {name}" for name in verdict["kept"] if name in doomed]
            wrong += [f"calls {name} unchanged" for name in verdict["same"] if name in changed]
            wrong += ["denies nothing"] * bool(verdict["denied nothing"] and names & doomed)
            self.unsound += [(scenario["seed"], gate, claim) for claim in wrong]

    @property
    def false_stops(self):
        return self.counts["harmless", "preview"] / max(self.counts["harmless", "survivors"], 1)

    def report(self):
        counts = self.counts
        lines = [
            f"{counts['scenarios']} scenarios, of which {counts['failed']} fail to deploy; "
            f"{counts['destroyed']} resources destroyed, {len(self.unsound)} wrong claims by a gate",
            *(f"UNSOUND: seed {seed}: {gate} {claim}" for seed, gate, claim in self.unsound),
            "Resources that survive, and that --keep stops all the same:",
        ]
        titles = {
            "all": "in all scenarios",
            "harmless": "where nothing is destroyed",
            "previews": "there, with a provider that previews updates",
            "echoes": "there, with one that doesn't",
            "informed": "there, with rules, passphrase and mocks by arguments",
        }
        for group, title in titles.items():
            total = counts[group, "survivors"]
            rates = (
                f"{gate} {counts[group, gate]} ({counts[group, gate] / max(total, 1):.1%})" for gate in GATES
            )
            lines.append(f"  {title} ({counts[group, 'scenarios']}), of {total}: {', '.join(rates)}")
        lines.append(
            f"The preview stops {self.false_stops:.1%} of the harmless; the limit is {MAX_FALSE_STOPS:.0%}"
        )
        return "\n".join(lines)


def _gates(cases):
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "kept.json"
        process = subprocess.run(
            [sys.executable, "-m", "lifecycle.soundness.gates", answer],
            cwd=TESTS,
            env=environment("ferrule"),
            input=json.dumps(cases),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        assert process.returncode == 0, process.stderr[-4000:]
        return json.loads(answer.read_text())


def prove(seeds):
    tally = Tally()
    for start in range(0, len(seeds), PER_STACK):
        scenarios = [scenario(seed) for seed in seeds[start : start + PER_STACK]]
        cases = list(zip(scenarios, deploy(scenarios), strict=True))
        for case, passed in zip(cases, _gates(cases), strict=True):
            tally.add(*case, passed)
        print(f"up to seed {scenarios[-1]['seed']}: {len(tally.unsound)} unsound", file=sys.stderr)
    return tally


if __name__ == "__main__":
    result = prove(range(*map(int, sys.argv[1].split(":"))))
    print(result.report())
    sys.exit(bool(result.unsound) or result.false_stops >= MAX_FALSE_STOPS)
