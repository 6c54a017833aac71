"""Small groups of resources in which a preview or a plan shows less than the deployment does.

Each function returns the two versions of its group. With `is_edited` the second is the dangerous one, and
without it a harmless twin.
"""

import copy


def _thing(name, inputs, **options):
    """`key` replaces it whatever the scenario's provider says."""
    return {"name": name, "inputs": inputs, "options": {"replaceOnChanges": ["key"], **options}}


def _ref(text):
    return {"$ref": text}


def _versions(before):
    after = copy.deepcopy(before)
    return before, after, {it["name"]: it for it in after}


def stale_value(dice, is_edited):
    """A read or a function gives `fed` a value that the update of `source` changes."""
    resources = [_thing("source", {"size": 1})]
    if dice.random() < 0.5:
        resources.append({"name": "seen", "reads": _ref("source.id"), "inputs": {}, "options": {}})
        value = _ref("seen.size")
    else:
        value = {"$describe": _ref("source.id")}
    before, after, named = _versions([*resources, _thing("fed", {"key": value})])
    named["source" if is_edited else "fed"]["inputs"]["size"] = 2
    return before, after


def cascade_from_an_apply(dice, is_edited):
    """`buried` is deleted first and takes `tied` along, but a preview doesn't run its `apply`."""
    before, after, named = _versions(
        [
            _thing("root", {"key": 1}),
            _thing("buried", {}, deleteBeforeReplace=True) | {"within": _ref("root.id")},
            _thing("slow", {"link": _ref("root.id")}),
            _thing("tied", {"key": {"$constant": _ref("buried.id")}}, dependsOn=["slow"]),
        ]
    )
    named["tied"]["inputs"]["key"] = "constant"
    named["root"]["inputs"]["key"] += is_edited
    return before, after


def dropped_owner(dice, is_edited):
    """The cloud deletes `member` with `owner`, although the program no longer says so."""
    before, after, named = _versions([_thing("owner", {"key": 1}), _thing("member", {}, deletedWith="owner")])
    del named["member"]["options"]["deletedWith"]
    if is_edited and dice.random() < 0.5:
        after.remove(named["owner"])
    elif is_edited:
        named["owner"]["inputs"]["key"] = 2
    return before, after


def conditional_replacement(dice, is_edited):
    """The provider replaces `disk` only when it sees that `capacity` shrinks."""
    before, after, named = _versions(
        [_thing("quota", {"size": 1}), _thing("disk", {"capacity": {"$negated": _ref("quota.revision")}})]
    )
    named["quota" if is_edited else "disk"]["inputs"]["size"] = 2
    return before, after


def dropped_name(dice, is_edited):
    """The program drops a name of its own that looks like a generated one."""
    before, after, named = _versions([_thing("dated", {"name": "$name-20240101"}, replaceOnChanges=["name"])])
    if is_edited:
        del named["dated"]["inputs"]["name"]
    return before, after


def edited_policy(dice, is_edited):
    """The known part of a JSON text around an unknown output changes."""
    policy = {"$json": {"Action": ["read"], "Resource": _ref("store.arn")}}
    before, after, named = _versions([_thing("store", {}), _thing("grant", {"policy": policy})])
    if is_edited:
        named["grant"]["inputs"]["policy"]["$json"]["Action"] = "*"
    return before, after


KINDS = [
    stale_value,
    cascade_from_an_apply,
    dropped_owner,
    conditional_replacement,
    dropped_name,
    edited_policy,
]
