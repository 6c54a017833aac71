"""Programs as lists of resources, and moves files."""

import json

from .programs import THING

FILE = "ferrule.moves.json"
SITE, QUEUE = "shop:index:Site", "aws:sqs/queue:Queue"


def program(language, resources):
    """The program's file. A type of the package `shop` is a component, and the input `@a` is the id of `a`.

    A resource's `code` is added to its options as it is.
    """
    is_python = language == "python"

    def value(it):
        if isinstance(it, str) and it.startswith("@"):
            return f"made[{json.dumps(it[1:])}].id"
        if isinstance(it, dict) and "$secret" in it:
            return f"pulumi.{'Output.' * is_python}secret({value(it['$secret'])})"
        if isinstance(it, dict):
            return "{" + ", ".join(f"{json.dumps(key)}: {value(item)}" for key, item in it.items()) + "}"
        return repr(it) if is_python else json.dumps(it)

    lines = (
        ["import pulumi", "made = {}"]
        if is_python
        else ['const pulumi = require("@pulumi/pulumi"), made = {};']
    )
    for it in resources:
        name, type_, is_remote = value(it["name"]), it.get("type", THING), it.get("remote", False)
        options = {"parent": f"made[{value(it['parent'])}]"} if it.get("parent") else {}
        options |= {"protect": value(True)} if it.get("protect") else {}
        listed = [f"{key}{'=' if is_python else ': '}{code}" for key, code in options.items()]
        listed = ", ".join([*listed, it["code"]] if "code" in it else listed)
        kind = "ComponentResource" if type_.startswith("shop:") or is_remote else "CustomResource"
        arguments = [value(type_), name, value(it.get("inputs", {}))]
        arguments += [f"pulumi.ResourceOptions({listed})" if is_python else f"{{{listed}}}"]
        arguments += [value(True)] * is_remote
        lines.append(f"made[{name}] = {'new ' * (not is_python)}pulumi.{kind}({', '.join(arguments)})")
    return {"__main__.py" if is_python else "index.js": "\n".join(lines) + "\n"}


def address(name, type_=THING, *parents):
    return {"type": type_, "name": name, "parents": parents}


def moves_file(*moves, type_=THING):
    """The file, with one move on each line from the second. A move is two addresses, or two names."""
    sides = ([address(it, type_) if isinstance(it, str) else it for it in move] for move in moves)
    lines = ",\n".join(json.dumps({"from": old, "to": new}) for old, new in sides)
    return {FILE: f'{{"version": 1, "moves": [\n{lines}\n]}}\n'}


def short(move):
    return f"{move['from']['name']}>{move['to']['name']}"
