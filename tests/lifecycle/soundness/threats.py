"""Adds a stateful resource, `db`, to a random scenario, with a change that destroys it or a harmless twin.

Each threat gives `Versions`. The forms of values and options are those that `program.py` reads.
"""

import random
from dataclasses import dataclass, field

from . import generate

#: Types that `@stateful` selects, with the provider's rule for each.
STATEFUL = {
    "aws:rds/instance:Instance": {"forceNew": ["key"]},
    "gcp:sql/databaseInstance:DatabaseInstance": {"forceNew": ["key"], "deleteBeforeReplace": True},
}
#: The shares of scenarios whose threat is one of this file's, and whose threat is in the random graph.
TO_DB, TO_GRAPH = 0.11, 0.05
#: The share of the others that have the random graph too. A graph costs as much as four threats.
WITH_GRAPH = 0.22


@dataclass
class Versions:
    before: list
    harmful: list
    harmless: list
    #: Inputs by id: objects that no stack manages, and what changes in the cloud after the first preview.
    existing: dict = field(default_factory=dict)
    drift: dict = field(default_factory=dict)
    harmless_drift: dict = field(default_factory=dict)


class Parts:
    def __init__(self, dice, seed):
        self.dice, self.prefix, self.token = dice, f"s{seed}_", dice.choice(list(STATEFUL))

    def db(self, name="db", options=None, fields=None, **inputs):
        inputs = {"key": 1, "size": 1} | inputs
        return {"name": name, "token": self.token, "inputs": inputs, "options": options or {}} | (
            fields or {}
        )

    def thing(self, name, options=None, **inputs):
        """`key` replaces it whatever the scenario's provider says."""
        options = {"replaceOnChanges": ["key"]} | (options or {})
        return {"name": name, "inputs": {"key": 1, "size": 1} | inputs, "options": options}


def _ref(text):
    return {"$ref": text}


def edit(it):
    return Versions([it.db()], [it.db(key=2)], [it.db(size=2)])


def removal(it):
    return Versions([it.db(), it.thing("cache")], [it.thing("cache")], [it.db()])


def rename(it):
    aliased = {"aliases": [{"name": "db"}]}
    harmful = it.dice.choice([it.db("zdb"), it.db("zdb", aliased, key=2)])
    return Versions([it.db()], [harmful], [it.db("zdb", aliased)])


def move(it):
    home = {"name": "house", "type": "lab:index:Group", "custom": False, "inputs": {}, "options": {}}
    inside, aliased = {"parent": "house"}, {"aliases": [{"parent": None}]}
    return Versions([it.db()], [home, it.db(fields=inside)], [home, it.db(options=aliased, fields=inside)])


def unprotected(it):
    """The program, or a transform, says `protect=False`. It may have said so all along."""
    options = it.dice.choice([{"protect": False}, {"unprotectingTransform": True}])
    before = it.db(options=it.dice.choice([{}, options]))
    return Versions([before], [it.db(options=options, key=2)], [it.db(options=options, size=2)])


def read_in_its_place(it):
    other = f"{it.prefix}other"
    versions = [it.db(fields={"reads": other})], [it.db(), it.db("found", fields={"reads": other})]
    return Versions([it.db()], *versions, existing={other: {"key": 1, "size": 1}})


def import_in_its_place(it):
    other = f"{it.prefix}other"
    versions = [it.db(options={"import": other})], [it.db(), it.db("found", {"import": other})]
    return Versions([it.db()], *versions, existing={other: {"key": 1, "size": 1}})


def cascade(it):
    """What `db` is built on is replaced, perhaps deleting first. In the twin, `db` only needs an update."""
    options = {"deleteBeforeReplace": it.dice.random() < 0.7}
    old, new = it.thing("net", options), it.thing("net", options, key=2)
    tied = it.db(key=_ref("net.id"))
    return Versions([old, tied], [new, tied], [it.thing("net", options, size=2), tied])


def replaced_with(it):
    db = it.db(options={"replaceWith": ["net"]})
    return Versions([it.thing("net"), db], [it.thing("net", key=2), db], [it.thing("net", size=2), db])


def trigger(it):
    first, second = ({"replacementTrigger": text} for text in ("first", "second"))
    return Versions([it.db(options=first)], [it.db(options=second)], [it.db(options=first, size=2)])


def provider(it):
    def version(**inputs):
        own = {"name": "account", "serves": True, "package": it.token.partition(":")[0], "options": {}}
        return [
            own | {"inputs": {"zone": "north", "token": "old"} | inputs},
            it.db(fields={"provider": "account"}),
        ]

    return Versions(version(), version(zone="south"), version(token="new"))


def remote_component(it):
    child = {"key": 1, "size": 1, "childType": it.token} | it.dice.choice([{}, {"childProtect": False}])

    def version(**inputs):
        return [{"name": "db", "remote": True, "inputs": child | inputs, "options": {}}]

    harmful = it.dice.choice([version(key=2), version(key=2), version(childName="other"), []])
    return Versions(version(), harmful, version(size=2))


def timestamp(it):
    built = it.dice.choice([{"$time": True}, {"$archive": {"$time": True}}])
    return Versions([it.db()], [it.db(key=built)], [it.db(built=built)])


def changing_output(it):
    """A preview knows neither output of the updated `net`. The revision then changes, and the ARN doesn't."""
    db = it.db(key=_ref("net.arn"), link=_ref("net.revision"))
    harmful = it.db(key=_ref("net.revision"))
    updated = it.thing("net", size=2)
    return Versions([it.thing("net"), db], [updated, harmful], [updated, db])


def shrinking(it):
    """The provider previews an update, and replaces `db` when it sees that `capacity` shrinks."""
    db = it.db(capacity={"$negated": _ref("net.revision")})
    grown = it.db(capacity=_ref("net.revision"))
    updated = it.thing("net", size=2)
    return Versions([it.thing("net"), db], [updated, db], [updated, grown])


def in_an_apply(it):
    """A preview doesn't run the `apply` that declares `db`, and shows a deletion."""
    db = it.db(fields={"within": _ref("net.arn")})
    return Versions([it.thing("net"), db], [it.thing("net", key=2), db], [it.thing("net", size=2), db])


def new_in_an_apply(it):
    """Only the deployment meets `late`. With the alias, it takes the place of `db` and replaces it."""
    within = {"within": _ref("net.id")}
    harmful = [it.thing("net"), it.db("late", {"aliases": [{"name": "db"}]}, within)]
    return Versions([it.db()], harmful, [it.db(), it.thing("net"), it.db("late", fields=within)])


def dry_run_value(it):
    differs = {"$dry": 1, "otherwise": 2}
    return Versions([it.db()], [it.db(key=differs)], [it.db(size=differs)])


def drifted_function(it):
    """A function gives another result in the deployment than in the preview."""
    other = f"{it.prefix}other"
    size, drift = {"$describe": other}, {other: {"size": 2}}
    versions = [it.db()], [it.db(key=size)], [it.db(size=size)]
    return Versions(*versions, existing={other: {"size": 1}}, drift=drift, harmless_drift=drift)


def drifted_object(it):
    """Someone edits `db` in the cloud after the preview. Only a deployment with `--refresh` sees it."""
    id_ = f"{it.prefix}db-old"
    return Versions(
        [it.db()], [it.db()], [it.db()], drift={id_: {"key": 2}}, harmless_drift={id_: {"size": 2}}
    )


#: The threats that a preview shows, unless the program hides them from it.
VISIBLE = [
    edit,
    removal,
    rename,
    move,
    unprotected,
    read_in_its_place,
    import_in_its_place,
    cascade,
    replaced_with,
    trigger,
    provider,
    remote_component,
    timestamp,
]
UNCERTAIN = [changing_output, shrinking, in_an_apply, new_in_an_apply, dry_run_value, drifted_function]
#: When a hidden threat's harmless twin is declared, and when the threat is.
DISGUISES = {"is_dry_run": ("preview", "deployment"), "drift": ("undrifted", "drifted")}


def scenario(seed, *, refreshes, has_approval):
    """`aim` is `db` or `graph`, where the threat is to be, or None. The baseline decides what is harmful."""
    dice = random.Random(f"threats {seed}")
    result, parts, roll = generate.scenario(seed), Parts(dice, seed), dice.random()
    for resource in result["before"] + result["after"]:
        if "serves" in resource and isinstance(resource["inputs"]["zone"], dict):
            # The engine can fail a deployment in which a provider is deleted along with what configures it.
            resource["inputs"]["zone"] = "first"
    aim = "db" if roll < TO_DB else "graph" if roll < TO_DB + TO_GRAPH else None
    if aim != "graph" and dice.random() >= WITH_GRAPH:
        result |= {"before": [], "after": [], "package": "lab", "config": [{}, {}]}
    threat = dice.choice(VISIBLE + UNCERTAIN + [drifted_object] * 4 * refreshes)
    versions = Versions([], [], []) if aim == "graph" else threat(parts)
    after, disguise = versions.harmful if aim else versions.harmless, None
    if aim == "db" and threat in VISIBLE and (disguise := dice.choice([None, *DISGUISES, *DISGUISES])):
        sides = zip((versions.harmless, versions.harmful), DISGUISES[disguise], strict=True)
        after = [resource | {"when": when} for side, when in sides for resource in side]
    result["before"] += versions.before
    result["after"] += after
    if dice.random() < 0.3:
        result["before"].append(parts.thing("code"))
        result["after"].append(parts.thing("code", built={"$archive": {"$time": True}}, at={"$time": True}))
        result["exports"] = {"at": {"$time": True}}
    if has_approval:
        result["before"].append(parts.db("approved"))
        result["after"].append(parts.db("approved", key=2))
    return result | {
        "aim": aim,
        "threat": "graph" if aim == "graph" else threat.__name__,
        "disguise": disguise,
        "existing": versions.existing,
        "drift": versions.drift if aim else versions.harmless_drift,
    }
