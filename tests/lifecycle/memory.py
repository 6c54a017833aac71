"""The peak memory of `ferrule plan` on a large export. Fails if it is over the goal."""

import json
import os
import sys
import tempfile
from pathlib import Path

from bench.measure import measure_command
from support.launch import Command

GOAL_MB = 80
SERVICES, PORTS = 5000, 20
COMPACT = f"{SERVICES:,} Services, compact"


def service(number):
    inputs = {
        "metadata": {"name": f"s{number}", "namespace": "default"},
        "spec": {"ports": [{"name": f"p{at}", "port": 8000 + at} for at in range(PORTS)]},
    }
    urn = f"urn:pulumi:dev::project::kubernetes:core/v1:Service::s{number}"
    return {"urn": urn, "id": f"default/s{number}", "custom": True, "inputs": inputs, "outputs": inputs}


def peak(folder, state):
    (folder / "state.json").write_text(state)
    argv = [Path(sys.executable).with_name("ferrule"), "plan", "main.py", "--state", "state.json"]
    return measure_command(Command(argv, dict(os.environ), folder)).memory


def main():
    def export(count, **layout):
        return json.dumps(
            {"version": 3, "deployment": {"resources": [*map(service, range(count))]}}, **layout
        )

    states = {
        "none": export(0),
        COMPACT: export(SERVICES, separators=(",", ":")),
        "the same, indented": export(SERVICES, indent=4),
    }
    print("\n| Export | File | Peak memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "main.py").write_text("import pulumi\n")
        peaks = {label: peak(folder, state) for label, state in states.items()}
    for label, used in peaks.items():
        print(f"| {label} | {len(states[label]) / 1e6:.1f} MB | {used:.0f} MB |")
    if peaks[COMPACT] >= GOAL_MB:
        sys.exit(f"the plan of the compact export takes {GOAL_MB} MB or more")


if __name__ == "__main__":
    main()
