"""The random scenarios, with all that could hide a replacement from a gate.

A value may also be `{"$apply": value, "suffix": text}`, which goes through a callback, or `{"$call": text}`,
the result of a function. A resource may be `remote`, have a `provider`, or be declared `within` an `apply` on
an output, whose value it then takes as its `key`. `hidden.py` adds the forms that `program.py` lists.
"""

import copy
import json
import random

from support.values import rewrite

from .. import generate
from .hidden import KINDS

OUTPUTS = ["id", "id", "size", "arn", "arn", "revision"]


def scenario(seed):
    dice = random.Random(f"soundness {seed}")
    base = generate.scenario(seed)
    before = base["before"]
    # Half are the small edits of everyday work, and half change many things at once.
    versions = [before, copy.deepcopy(before) if dice.random() < 0.5 else base["after"]]
    is_small = versions[1] == before
    versions = [[_enriched(seed, resource) for resource in version] for version in versions]
    for version in versions:
        # Through an SDK, a component stands for its later children too, which can close a cycle.
        custom = {it["name"] for it in _custom(version)}
        for options in (it["options"] for it in version if "dependsOn" in it["options"]):
            options["dependsOn"] = [name for name in options["dependsOn"] if name in custom]
    result = {
        "seed": seed,
        "package": "lab",
        "previews": seed % 2 == 0,
        "provider": base["provider"],
        "config": [{}, {}],
        "ruled": dice.random() < 0.75,
        "mocks": dice.choice(["arguments"] * 3 + ["token"]),
        "passphrase": dice.random() < 0.7,
    }
    for chance, extend in [(0.25, _function), (0.25, _remote), (0.2, _within), (0.2, _explicit_provider)]:
        if dice.random() < chance:
            extend(dice, *versions)
    if dice.random() < 0.12:
        result["package"] = f"lab{seed}"
        zones = ["north", dice.choice(["north", "north", "south", None])]
        result["config"] = [{"zone": zone, "token": dice.choice("aab")} for zone in zones]
    if is_small:
        _edit_once(dice, versions[1])
    for kind in KINDS:
        if dice.random() < 0.12:
            for version, resources in zip(versions, kind(dice, dice.random() < 0.5), strict=True):
                version += resources
    return result | {"before": versions[0], "after": versions[1]}


def names_of(scenario):
    """The names of the resources that the first version manages."""
    return [f"s{scenario['seed']}_{it['name']}" for it in scenario["before"] if "reads" not in it]


def _enriched(seed, resource):
    """Varies which outputs are taken and how, alike in both versions. `protect` would end the whole batch."""

    def vary(part):
        if not (isinstance(part, dict) and "$ref" in part):
            return part
        name, output = part["$ref"].split(".")
        dice = random.Random(f"{seed} {resource['name'].lstrip('z')} {name.lstrip('z')} {output}")
        reference = {"$ref": f"{name}.{dice.choice(OUTPUTS)}"}
        return {"$apply": reference, "suffix": "a"} if dice.random() < 0.2 else reference

    resource = rewrite(resource, vary)
    options = resource["options"]
    options.pop("protect", None)
    if "replacementTrigger" in options:
        # `pulumi preview --json` crashes on a trigger that is secret, as the output `size` may be.
        text = json.dumps(options["replacementTrigger"]).replace('.size"', '.revision"')
        options["replacementTrigger"] = json.loads(text, object_hook=lambda it: it.get("$secret", it))
    return resource


def _custom(version):
    return [it for it in version if it.get("custom", True) and not it.keys() & {"remote", "within", "serves"}]


def _add(versions, resource, edit):
    """Declares one more resource last, where what it names is declared."""
    for version, declared in zip(versions, [resource, rewrite(resource, edit)], strict=True):
        names = {it["name"] for it in _custom(version)}

        def unlink(part, names=names):
            is_lost = isinstance(part, dict) and "$ref" in part and part["$ref"].split(".")[0] not in names
            return 1 if is_lost else part

        version.append(rewrite(declared, unlink))


def _output(dice, version):
    sources = _custom(version)
    return {"$ref": f"{dice.choice(sources)['name']}.{dice.choice(OUTPUTS)}"} if sources else 1


def _sometimes(dice, chance, old, new):
    return (lambda part: new if part == old else part) if dice.random() < chance else (lambda part: part)


def _function(dice, *versions):
    inputs = {"key": 1, "size": 1} | {dice.choice(["key", "size"]): {"$call": "first"}}
    edit = _sometimes(dice, 0.4, "first", "second")
    _add(versions, {"name": "caller", "inputs": inputs, "options": {}}, edit)


def _remote(dice, *versions):
    inputs = {"key": 1, "size": 1, "link": _output(dice, versions[0])} | {
        dice.choice(["key", "size"]): "first"
    }
    remote = {"name": "far", "remote": True, "inputs": inputs, "options": {}}
    _add(versions, remote, _sometimes(dice, 0.35, "first", "second"))
    for version, chance in zip(versions, [1, 0.6], strict=True):
        version.append({"name": "user", "inputs": {"key": {"$ref": "far.arn"}, "size": 1}, "options": {}})
        if dice.random() < chance:
            version.append({"name": "adopted", "parent": "far", "inputs": {"size": 1}, "options": {}})


def _within(dice, *versions):
    inner = {"name": "inner", "within": _output(dice, versions[0]), "inputs": {"size": 1}, "options": {}}
    _add(versions, inner, lambda part: part)


def _explicit_provider(dice, *versions):
    zone = dice.choice(["first", {"$secret": "first"}, _output(dice, versions[0])])
    options = {"deleteBeforeReplace": True} if dice.random() < 0.3 else {}
    provider = {"name": "own", "serves": True, "inputs": {"zone": zone, "token": "old"}, "options": options}
    _add(versions, provider, _sometimes(dice, 0.5, *dice.choice([("first", "second"), ("old", "new")])))
    for version, chance in zip(versions, [0.9, 0.9], strict=True):
        served = {"name": "served", "inputs": {"key": 1, "size": 1}, "options": {}}
        version.append(served | {"provider": "own"} if dice.random() < chance else served)
        version.append({"name": "reader", "inputs": {"key": {"$ref": "served.id"}, "size": 1}, "options": {}})


def _edit_once(dice, version):
    if not _custom(version):
        return
    resource = dice.choice(_custom(version))
    name, inputs = resource["name"], resource["inputs"]
    others = json.dumps([it for it in version if it is not resource])
    is_leaf = f'"{name}"' not in others and f'"{name}.' not in others
    match dice.choice(["size", "size", "size", "tag", "tag", "key", "output", "callback", "rename", "move"]):
        case "size" | "key" as key:
            inputs[key] = 3
        case "output" if name != "user":
            resource["inputs"] = json.loads(json.dumps(inputs).replace('.arn"', '.revision"'))
        case "callback":
            resource["inputs"] = rewrite(inputs, lambda part: "b" if part == "a" else part)
        case "rename" if is_leaf:
            resource["name"] = f"z{name}"
            resource["options"]["aliases"] = [{"name": name}] * (dice.random() < 0.7)
        case "move" if is_leaf and "parent" not in resource:
            version.insert(
                0, {"name": "home", "type": "lab:index:Group", "custom": False, "inputs": {}, "options": {}}
            )
            resource["parent"] = "home"
            resource["options"]["aliases"] = [{"parent": None}] * (dice.random() < 0.7)
        case _:
            inputs["note"] = "new"
