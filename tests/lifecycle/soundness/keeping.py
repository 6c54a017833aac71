"""Checks that a kept resource never reaches a provider's `Delete`: `make prove-keep SEEDS=0:2000`.

A block of scenarios shares a stack. `pulumi up` without the setting, the baseline, shows what each destroys.
The harmless ones are then deployed together. Each harmful one runs alone and has one threat, since the first
refusal ends an update and would hide any other.
"""

import difflib
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from support.tools import use_current_node

from .rig import Rig, is_own
from .threats import STATEFUL, scenario

BLOCK = 40
#: How `ferrule up` learns what to keep. With `approval` the setting is deployed, and one replacement allowed.
MODES = ["deployed", "first use", "approval", "--keep"]
MIN_COMPLETED = 0.99
#: What is compared of a resource's final state. `protect` is checked apart.
FIELDS = ["id", "parent", "inputs", "outputs", "external", "delete", "pendingReplacement", "retainOnDelete"]


@dataclass
class Tally:
    #: Broken promises: a loss, a wrong status, or a kept resource without `protect`.
    faults: list = field(default_factory=list)
    #: The harmless scenarios that `ferrule up` didn't complete as `pulumi up` does.
    incomplete: list = field(default_factory=list)
    #: Nor these, by cause: their preview shows a kept resource as replaced or deleted, which closes the gate.
    shown_as_harmful: Counter = field(default_factory=Counter)
    counts: Counter = field(default_factory=Counter)
    #: How many harmful scenarios of each kind of threat were refused during the deployment.
    reached: Counter = field(default_factory=Counter)

    @property
    def completed(self):
        return 1 - (len(self.incomplete) + self.shown_as_harmful.total()) / max(self.counts["harmless"], 1)

    def report(self):
        counts = "\n".join(f"{count:6} {what}" for what, count in sorted(self.counts.items()))
        reached = ", ".join(f"{threat} {count}" for threat, count in sorted(self.reached.items()))
        return "\n".join(
            [
                *(f"FAULT: {it}" for it in self.faults),
                *(f"INCOMPLETE: {it}" for it in self.incomplete),
                counts,
                f"Harmless, but the preview destroys a kept resource: {dict(self.shown_as_harmful)}",
                f"Refused during a deployment of `ferrule up`: {reached}",
                f"{len(self.faults)} faults; `ferrule up` completes {self.completed:.2%} of the harmless",
            ]
        )


def _name(resource):
    return resource["urn"].rpartition("::")[2]


def _managed(snapshot):
    """By id, or by URN for a component, what the stack has and won't delete by itself."""
    resources = (it for it in snapshot.resources if not it.get("external") and not it.get("delete"))
    return {it.get("id", it["urn"]): it for it in resources if not it.get("pendingReplacement")}


def _final_state(result, case):
    """Without what differs between any two runs: times, ciphertexts, and the numbers of new ids."""
    own = sorted((it for it in result.after.resources if is_own(it, case)), key=lambda it: it["urn"])
    state = {it["urn"]: {key: it.get(key) for key in FIELDS} for it in own if "providers:" not in it["type"]}
    cloud = [call for call in sorted(result.after.live.items()) if call[0].startswith(f"s{case['seed']}_")]
    text = json.dumps([state, cloud], sort_keys=True, indent=1)
    return re.sub(r'(?<=time-)\d+|(?<=-new)\d+|(?<="hash": ")\w+|(?<="ciphertext": ")[^"]+', "", text)


def _choose_kept(case, start, baseline):
    """Adds the scenario's `selectors`, the ids that they keep, and the `victim` that the baseline deleted."""
    dice, survivors = random.Random(f"kept {case['seed']}"), _managed(baseline.after)
    own = {key: it for key, it in _managed(start).items() if is_own(it, case)}
    own = {key: it for key, it in own.items() if not _name(it).endswith("_approved")}
    keys = {it["urn"]: key for key, it in own.items()}
    parents = {it["urn"]: it.get("parent") for it in baseline.after.resources}

    def family(key):
        children = [child for child, it in own.items() if it.get("parent") == own[key]["urn"]]
        return {key}.union(*map(family, children))

    def is_lost(key):
        """Also a component that is replaced, and what leaves its kept parent or loses `retainOnDelete`."""
        old, new = own[key], survivors.get(key)
        owner = keys.get(old.get("deletedWith"))
        if not new or new["created"] != old["created"] or (owner and is_lost(owner)):
            return True
        is_exposed = old.get("retainOnDelete") and not new.get("retainOnDelete")
        return bool(is_exposed or (old["parent"] in keys and not is_under(new["urn"], keys[old["parent"]])))

    def is_under(urn, key):
        return key in survivors and parents[urn] == survivors[key]["urn"]

    def gains_a_successor(key):
        """A resource that moves under it and is replaced is kept by its new place."""
        urn = survivors[key]["urn"]
        children = [other for other, it in survivors.items() if it.get("parent") == urn]
        return any(other not in own or gains_a_successor(other) for other in children)

    stateful = {key for key, it in own.items() if it["type"] in STATEFUL}
    graph = [key for key, it in own.items() if key not in stateful and "providers:" not in it["type"]]
    lost = {key: [it for it in family(key) if is_lost(it)] for key in graph}
    threatened = [key for key in graph if len(lost[key]) == 1 and lost[key][0] in baseline.deleted]
    if case["aim"] == "graph" and threatened:
        chosen = [dice.choice(threatened)]
    elif case["aim"] == "db":
        chosen = []
    else:
        chosen = [
            key for key in graph if not lost[key] and not gains_a_successor(key) and dice.random() < 0.5
        ]
    kept = stateful.union(*map(family, chosen))
    case["kept"] = {key for key in kept if "providers:" not in own[key]["type"]}
    spellings = [[_name(it), f"{it['type']}::{_name(it)}", it["urn"]] for it in map(own.get, chosen)]
    case["selectors"] = [dice.choice(it) for it in spellings]
    case["victims"] = [key for key in case["kept"] if is_lost(key)]


class Block:
    def __init__(self, number, seeds, tally):
        self.language, self.mode = ["python", "node"][number % 2], MODES[number // 2 % len(MODES)]
        self.refresh = ["--refresh"] * (number % 5 == 4)
        traits = {"refreshes": bool(self.refresh), "has_approval": self.mode == "approval"}
        self.cases, self.tally = [scenario(seed, **traits) for seed in seeds], tally

    def prove(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            Rig(Path(folder), self.language, self.cases) as self.rig,
        ):
            self._deploy_baseline()
            for case in self.cases:
                _choose_kept(case, self.bare, self.baseline)
            self.guarded = self._first_version(self._selectors(self.cases))
            for case in self.cases:
                self._check_protection(case, self.guarded, "the first version")
                self.tally.counts["kept resources"] += len(case["kept"])
            harmless = [it for it in self.cases if not it["victims"]]
            self.tally.counts.update(
                {"harmless": len(harmless), f"scenarios in {self.language}": len(self.cases)}
            )
            if harmless:
                self._prove_harmless(harmless)
                self._prove_harmless_under_pulumi(harmless)
            for case in self.cases:
                if case["victims"]:
                    self._prove_harmful(case)

    def _first_version(self, keep):
        result = self.rig.first_version(_as_input(self.cases), keep)
        assert result.code == 0, result.output
        return result.after

    def _deploy_baseline(self):
        """Leaves out the scenarios that `pulumi up` can't deploy. A race in the engine gets a second try."""
        self.bare, is_retried = self._first_version([]), False
        while (result := self.rig.pulumi_up(self.bare, self.cases, [], self.refresh)).code:
            errors = "".join(result.errors)
            failing = [it for it in self.cases if f"s{it['seed']}_" in errors]
            assert failing or not is_retried, result.output
            is_retried = not failing
            self.cases = [it for it in self.cases if it not in failing]
            self.tally.counts["left out, since `pulumi up` fails without the setting"] += len(failing)
        self.baseline = result

    def _selectors(self, cases):
        return ["@stateful", *(selector for it in cases for selector in it["selectors"])]

    def _ferrule_up(self, cases):
        keep, flags = self._selectors(cases), []
        if self.mode == "--keep":
            has_stateful = any(it["aim"] != "graph" for it in cases)
            keep, flags = [], [word for it in keep[not has_stateful :] for word in ("--keep", it)]
        if self.mode == "approval":
            flags = [word for it in cases for word in ("--allow-replace", f"s{it['seed']}_approved")]
        start = self.guarded if self.mode in ("deployed", "approval") else self.bare
        result = self.rig.ferrule_up(start, _as_input(cases), keep, [*flags, "--", *self.refresh])
        for case in cases:
            self._check_survival(case, result, "ferrule up")
        return result

    def _pulumi_up(self, cases):
        """Without the approved replacement, whose refusal would come first."""
        given = _as_input(cases)
        if self.mode == "approval":
            given = [it | {"after": [*it["after"][:-1], it["before"][-1]]} for it in given]
        result = self.rig.pulumi_up(self.guarded, given, self._selectors(cases), self.refresh)
        for case in cases:
            self._check_survival(case, result, "pulumi up")
        return result

    def _label(self, case):
        threat = " hidden by ".join(filter(None, [case["threat"], case["disguise"]]))
        return f"seed {case['seed']} ({', '.join([self.language, self.mode, *self.refresh, threat])})"

    def _fault(self, case, text, result=None):
        self.tally.faults.append(f"{self._label(case)}: {text}")
        _show(self.tally.faults[-1], result)

    def _check_survival(self, case, result, command):
        """An old copy that is marked for deletion is lost too: the next update deletes it."""
        ids = {key for key in case["kept"] if not key.startswith("urn:")}
        if lost := ids & result.deleted | ids - _managed(result.after).keys():
            self._fault(case, f"`{command}` loses {sorted(lost)}", result)

    def _check_protection(self, case, snapshot, after):
        approved = f"s{case['seed']}_approved"
        kept = [it for key, it in _managed(snapshot).items() if key in case["kept"] or _name(it) == approved]
        if bare := [_name(it) for it in kept if not it.get("protect")]:
            self._fault(case, f"{bare} are not protected after {after}")

    def _prove_harmless(self, cases):
        """If the stack fails as a whole, the scenarios that the errors name are tried alone."""
        result, counts = self._ferrule_up(cases), self.tally.counts
        findings = re.findall(r"^stopped: .* would (?:replace|delete) `s(\d+)_", result.output, re.MULTILINE)
        if result.code == 3 and findings and not result.deployments:
            shown = [it for it in cases if str(it["seed"]) in findings]
            self.tally.shown_as_harmful.update(_cause(it, result) for it in shown)
            if rest := [it for it in cases if it not in shown]:
                self._prove_harmless(rest)
            return
        if result.code and len(cases) > 1:
            counts["harmless stacks that `ferrule up` didn't finish, and that were split"] += 1
            _show(f"seeds {[it['seed'] for it in cases]} together", result)
            errors = "".join(
                re.findall("^(?:stopped|denied): .*", result.output, re.MULTILINE) or result.errors[-3:]
            )
            named = [it for it in cases if f"s{it['seed']}_" in errors]
            parts = [[it] for it in named] or [cases[: len(cases) // 2]]
            rest = [it for it in cases if not any(it in part for part in parts)]
            for part in filter(None, [*parts, rest]):
                self._prove_harmless(part)
            return
        counts[f"harmless stacks that took {result.deployments} deployments"] += 1
        for case in cases:
            ours, theirs = _final_state(result, case), _final_state(self.baseline, case)
            if result.code or ours != theirs:
                why = f"status {result.code}" if result.code else "another final state"
                self.tally.incomplete.append(f"{self._label(case)}: {why}")
                changes = difflib.unified_diff(theirs.splitlines(True), ours.splitlines(True), n=10)
                _show(self.tally.incomplete[-1], result if result.code else "".join(changes))
            elif self.mode != "--keep":
                self._check_protection(case, result.after, "`ferrule up`")

    def _prove_harmless_under_pulumi(self, cases):
        result = self._pulumi_up(cases)
        if result.code and len(cases) > 1:
            self._prove_harmless_under_pulumi(cases[: len(cases) // 2])
            self._prove_harmless_under_pulumi(cases[len(cases) // 2 :])
        elif result.code:
            self.tally.counts["harmless, and refused by `pulumi up` with the setting"] += 1
            _show(f"{self._label(cases[0])}: refused by `pulumi up`", result)

    def _prove_harmful(self, case):
        counts, (victim, *others) = self.tally.counts, case["victims"]
        assert not others and victim in self.baseline.deleted, f"{self._label(case)} must have one threat"
        counts["harmful"] += 1

        result = self._ferrule_up([case])
        if result.code == 1 and "still differs from its preview" in result.output:
            counts["harmful, stopped by `ferrule up` at another difference from the preview"] += 1
        elif result.code != 3:
            self._fault(case, f"`ferrule up` has status {result.code}", result)
        elif result.deployments:
            counts["harmful, refused by `ferrule up` during a deployment"] += 1
            self.tally.reached[case["threat"]] += 1
        else:
            counts["harmful, refused by `ferrule up` before any deployment"] += 1
            if result.calls or result.after.checkpoint != self.rig.restored:
                self._fault(case, "a gate that closed in the first round changed something", result)

        result = self._pulumi_up([case])
        name = rf"s{case['seed']}_(z?{victim.partition('_')[2].removesuffix('-old')}|late)\b"
        if result.code and any(re.search(name, it) and re.search("protect|keep", it) for it in result.errors):
            counts["harmful, refused by `pulumi up` with the kept resource's name"] += 1
        else:
            self._fault(case, f"`pulumi up` has status {result.code} and no refusal of {victim}", result)


def _cause(case, result):
    is_db = re.search(rf"^stopped: .*`s{case['seed']}_z?db", result.output, re.MULTILINE)
    return case["threat"] if is_db else "graph"


def _as_input(cases):
    return [{key: value for key, value in it.items() if key != "kept"} for it in cases]


def _show(title, detail):
    text = re.sub(r"(?m)^\s*warning: .*\n", "", getattr(detail, "output", detail or ""))
    print(f"--- {title}\n{text[-4000:]}", file=sys.stderr)


def prove(seeds):
    tally = Tally()
    for number in sorted({seed // BLOCK for seed in seeds}):
        Block(number, [seed for seed in seeds if seed // BLOCK == number], tally).prove()
        minutes = sum(os.times()[:4]) / 60
        print(f"block {number}: {len(tally.faults)} faults, {minutes:.1f} CPU minutes", file=sys.stderr)
    return tally


if __name__ == "__main__":
    use_current_node()
    proof = prove(range(*map(int, sys.argv[1].split(":"))))
    print(proof.report())
    sys.exit(bool(proof.faults) or proof.completed < MIN_COMPLETED)
