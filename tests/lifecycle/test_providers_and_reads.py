"""What scenarios can't spell, on the real engine: explicit providers, reads, imports, renamed parents."""

import json
import subprocess
import sys
from pathlib import Path

from support import Stack

RULES = {"lab:index:Thing": {"forceNew": ["key"]}, "pulumi:providers:lab": {"forceNew": ["zone"]}}

PROGRAM = """
import pulumi

def thing(name, inputs=None, **options):
    return pulumi.CustomResource("lab:index:Thing", name, inputs or {}, pulumi.ResourceOptions(**options))

def provider(name, inputs, **options):
    return pulumi.ProviderResource("lab", name, inputs, pulumi.ResourceOptions(**options))

def pick(before, after):
    return after if AFTER else before

thing("moved", provider=provider("p1", {"zone": pick("a", "b")}))
thing("moved-first", provider=provider("p2", {"zone": pick("a", "b")}, delete_before_replace=True))
thing("reconfigured", provider=provider("p3", {"token": pick("a", "b")}))
thing("provider-forced", provider=provider("p4", {"token": pick("a", "b")}, replace_on_changes=["token"]))
north, north_too, south = (provider(f"p{5 + at}", {"zone": zone}) for at, zone in enumerate("nns"))
thing("swapped-alike", provider=pick(north, north_too))
thing("swapped", provider=pick(north, south))
thing("made-explicit", provider=pick(None, north))

thing("taken-over", id=pick("outside-1", None))
thing("handed-over", id=pick(None, "outside-2"))
thing("released", id=pick(None, "released-1"))
thing("imported-over", import_=pick(None, "outside-3"))
thing(pick("forgotten", "imported"), id=pick("outside-4", None), import_=pick(None, "outside-5"))

renamed = pulumi.ResourceOptions(aliases=[pulumi.Alias(name="old")])
group = pulumi.ComponentResource("lab:index:Group", pick("old", "new"), {}, renamed)
thing(pick("old-disk", "new-disk"), parent=group)
thing("adopted", parent=pick(None, group), aliases=[pulumi.Alias(parent=None)])
pick(pulumi.ComponentResource, pulumi.CustomResource)("lab:index:Thing", "turned-custom", {})
"""


def test_the_simulator_agrees_with_the_engine(current_engine, tmp_path):
    stack = Stack(current_engine, tmp_path / "real")
    stack.provider.rules = RULES
    stack.provider.DiffConfig = stack.provider.Diff
    stack.provider.live = {f"outside-{number}": {} for number in range(1, 6)}
    with stack:
        for after in (False, True):
            (tmp_path / f"{after}.py").write_text(program := f"AFTER = {after}\n{PROGRAM}")
            stack.write({"__main__.py": program})
            (tmp_path / "state.json").write_text(json.dumps(stack.export()))
            real = stack.up("--parallel", "1").ops

    (tmp_path / "rules.json").write_text(json.dumps(RULES))
    for start in (["--before", "False.py"], ["--state", "state.json"]):
        command = [
            Path(sys.executable).with_name("ferrule"),
            "plan",
            "True.py",
            "--rules",
            "rules.json",
            "--json",
        ]
        planned = {}
        for step in json.loads(subprocess.check_output([*command, *start], cwd=tmp_path))["steps"]:
            if not step["type"].startswith("pulumi:providers:"):
                planned.setdefault(step["name"], []).append(step["op"])
        assert planned == real
