"""Compares `ferrule plan --providers` with the real preview, for many changes to one deployed stack.

The program reads `CHANGES`: by resource name, the arguments to override, or null to leave the resource out.
"""

import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from .launch import Command, finish

DESTRUCTIVE = {"replace", "delete", "delete-replaced"}


def plan(stack, *arguments, env=None):
    """Runs `ferrule plan --providers` where the CLI would run, on `state.json`. None in `env` unsets."""
    cli = stack.command(sdk="ferrule", env=env)
    argv = [Path(sys.executable).with_name("ferrule"), "plan", ".", "--providers", "--json"]
    argv += ["--state", stack.folder / "state.json", *arguments]
    kept = {name: value for name, value in cli.env.items() if value is not None}
    process = Command(argv, kept, cli.cwd).start()
    stdout, stderr = finish(process, timeout=600)
    assert stdout, stderr
    return process.returncode, json.loads(stdout)


def save_state(stack, *, show_secrets=False):
    (stack.folder / "state.json").write_text(json.dumps(stack.export(show_secrets=show_secrets)))


@dataclass
class Comparison:
    #: The changes that the preview finds destructive and harmless, each with whether it passes `--keep`.
    destructive: dict = field(default_factory=dict)
    harmless: dict = field(default_factory=dict)
    #: The changes for which the plan has the preview's steps and no doubt.
    exact: list = field(default_factory=list)
    #: What the gate said of the harmless changes that it stopped.
    stopped: list = field(default_factory=list)
    #: The changes for which the preview has no step.
    idle: list = field(default_factory=list)
    seconds: list = field(default_factory=list)

    def __str__(self):
        lines = [
            f"{kind}: {len(changes)}, of which {sum(changes.values())} pass"
            for kind, changes in (("destructive", self.destructive), ("harmless", self.harmless))
        ]
        lines.append(f"the same steps, without doubt: {len(self.exact)}")
        lines += [f"preview {preview:.1f} s, plan {ours:.1f} s" for preview, ours in self.seconds]
        return "\n".join([*lines, *self.stopped])


def compare(stack, changes):
    """`--keep` covers a changed resource and all that depends on it. Changes that share none run together."""
    save_state(stack)
    resources, found = stack.resources(), Comparison()
    keep = [word for resource in resources.values() for word in ("--keep", resource["urn"])]
    for batch in _batches(resources, changes):
        env = {"CHANGES": json.dumps({name: change for name, change, _ in batch})}
        started = time.monotonic()
        real = stack.preview("--show-replacement-steps", env=env).ops
        between = time.monotonic()
        _, ours = plan(stack, *keep, env=env)
        found.seconds.append((between - started, time.monotonic() - between))
        assert ours["error"] is None
        for name, change, kept in batch:
            label = f"{name} {json.dumps(change)}"
            ops = {op for other in kept for op in real[other]}
            if ops == {"same"}:
                found.idle.append(label)
            urns = {resources[other]["urn"] for other in kept}
            objections = [it for it in ours["gate"]["stopped"] if it["urn"] in urns]
            (found.destructive if ops & DESTRUCTIVE else found.harmless)[label] = not objections
            if objections and not ops & DESTRUCTIVE:
                found.stopped.append(f"{label}: {objections[0]['name']}: {objections[0]['causes'][0]}")
            steps = [step for step in ours["steps"] if step["name"] in kept]
            expected = sorted((other, op) for other in kept for op in real[other])
            if sorted((it["name"], it["op"]) for it in steps if not it["mayReplace"]) == expected:
                found.exact.append(label)
    return found


def _batches(resources, changes):
    batches = []
    for name, change in changes:
        urns, kept = {resources[name]["urn"]}, {name}
        for other, resource in resources.items():
            if urns & set(resource.get("dependencies", ())):
                urns.add(resource["urn"])
                kept.add(other)
        free = (batch for batch in batches if not any(kept & taken for _, _, taken in batch))
        batch = next(free, None)
        if batch is None:
            batches.append(batch := [])
        batch.append((name, change, kept))
    return batches
