"""Random graphs of resources, with random options and edits, in the form of scenarios."""

import copy
import random

PATHS = [
    *(
        "*",
        "key",
        "size",
        "link",
        "spec",
        "spec.replicas",
        "spec.*",
        "spec.scale.min",
        "spec.scale",
        "spec.link",
    ),
    *("tags", "tags.team", 'tags["a.b"]', "tags.*", "ports", "ports[0]", "ports[1]", "ports[*]", "ports[-1]"),
    *("rules[*].cidr", "rules[0].cidr", "rules[*]", "rules.cidr", "size.inner", "size[0]", "missing.path"),
]


def scenario(seed):
    dice = random.Random(seed)
    before = []
    for number in range(dice.randint(2, 7)):
        before.append(_resource(dice, f"r{number}", before))
    provider = {
        "forceNew": dice.choice([[], ["key"], ["key"], ["key", "link"], ["key", "link", "spec"]]),
        "deleteBeforeReplace": dice.random() < 0.3,
        "diff": dice.choice(["detailed", "detailed", "detailed", "keys", "unknown"]),
    }
    if provider["diff"] == "unknown":
        provider["forceNew"] = []
    return {"provider": provider, "before": before, "after": _edited(dice, before)}


def _resource(dice, name, earlier):
    resource = {"name": name, "inputs": {}, "options": {}}
    if dice.random() < 0.12:
        resource |= {"type": "lab:index:Group", "custom": False}
    if earlier and dice.random() < 0.25:
        resource["parent"] = dice.choice(earlier)["name"]
    for key in ["key", "size", *dice.sample(["link", "link", "spec", "tags", "ports", "rules"], 3)]:
        resource["inputs"][key] = _input(dice, key, earlier)
    for _ in range(dice.randint(0, 3)):
        _set_option(dice, resource, earlier)
    return resource


def _input(dice, key, earlier):
    sources = [resource["name"] for resource in earlier if resource.get("custom", True)]

    def maybe_secret(value):
        return {"$secret": value} if dice.random() < 0.08 else value

    def leaf(linked=0.1):
        if sources and dice.random() < linked:
            return {"$ref": f"{dice.choice(sources)}.{dice.choice(['id', 'id', 'size'])}"}
        return maybe_secret(dice.randint(1, 2))

    def some(**fields):
        return {name: value for name, value in fields.items() if dice.random() < 0.75}

    match key:
        case "key" | "link" | "size":
            return leaf({"key": 0.35, "link": 0.9, "size": 0.1}[key])
        case "spec":
            return maybe_secret(some(replicas=leaf(), link=leaf(0.5), scale=some(min=leaf(), max=leaf())))
        case "tags":
            return maybe_secret(some(team=leaf(0.3), **{"a.b": leaf()}))
        case "ports":
            return maybe_secret([leaf() for _ in range(dice.randint(0, 3))])
        case _:
            return [some(cidr=leaf(), port=leaf()) for _ in range(dice.randint(0, 2))]


def _set_option(dice, resource, earlier):
    names = [other["name"] for other in earlier]
    flag = dice.random() < 0.75
    choices = [
        (5, "ignoreChanges", dice.sample(PATHS, dice.randint(1, 4))),
        (5, "replaceOnChanges", dice.sample(PATHS, dice.randint(1, 4))),
        (6, "deleteBeforeReplace", flag),
        (0.7, "protect", flag),
        (1.5, "retainOnDelete", flag),
        (1.5, "replacementTrigger", _input(dice, dice.choice(["size", "link", "tags"]), earlier)),
    ]
    if names:
        other = dice.choice(names)
        choices += [(2, "dependsOn", [other]), (2, "deletedWith", other), (2, "replaceWith", [other])]
    _, option, value = dice.choices(choices, [weight for weight, _, _ in choices])[0]
    resource["options"][option] = value


def _edited(dice, before):
    """Changes inputs and options, and adds, removes, moves and renames resources."""
    resources = copy.deepcopy(before)
    if dice.random() < 0.2:
        resources.insert(dice.randrange(len(resources)), resources.pop())
    after, names = [], {}
    for resource in resources:
        if dice.random() < 0.1:
            continue
        if dice.random() < 0.08:
            after.append(_resource(dice, f"n{len(after)}", after))
        resource = _relinked(resource, names)
        inputs, options, name = resource["inputs"], resource["options"], resource["name"]
        for key in list(inputs):
            if dice.random() < (0.45 if key == "key" else 0.25):
                inputs[key] = _input(dice, key, after)
            elif key != "size" and dice.random() < 0.05:
                del inputs[key]
        if dice.random() < 0.15:
            added = dice.choice(["spec", "tags", "ports"])
            inputs[added] = _input(dice, added, after)
        if options and dice.random() < 0.15:
            del options[dice.choice(sorted(options))]
        if "replacementTrigger" in options and dice.random() < 0.4:
            options["replacementTrigger"] = _input(dice, "size", after)
        if dice.random() < 0.2:
            _set_option(dice, resource, after)
        if dice.random() < 0.1:
            resource["name"] = f"z{name}"
            options["aliases"] = [{"name": name}] * (dice.random() < 0.85)
        names[name] = resource["name"]
        after.append(resource)
    return after


def _relinked(resource, names):
    """Follows renames, and drops links to resources that aren't declared before this one."""

    def follow(value):
        if isinstance(value, dict) and "$ref" in value:
            name, output = value["$ref"].split(".")
            return {"$ref": f"{names[name]}.{output}"} if name in names else 1
        if isinstance(value, dict):
            return {key: follow(item) for key, item in value.items()}
        return [follow(item) for item in value] if isinstance(value, list) else value

    resource = follow(resource)
    for holder, key in [(resource, "parent"), (resource["options"], "deletedWith")]:
        if (name := holder.pop(key, None)) in names:
            holder[key] = names[name]
    for key in resource["options"].keys() & {"dependsOn", "replaceWith"}:
        resource["options"][key] = [names[name] for name in resource["options"][key] if name in names]
    return resource
