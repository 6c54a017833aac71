"""Prints the distributions that this interpreter has, for packages.rs. Fails where only pip can tell."""

import json
import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import find_spec

#: The settings that change what `pip list` prints.
LIST_SETTINGS = (
    r"(\w+[-_])?(editable|required)|exclude|local|outdated|path|python|quiet|uptodate|user|verbose"
)


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_and_version(path: str) -> tuple[str, str]:
    if os.path.isdir(path):
        path = os.path.join(path, "METADATA" if path.endswith(".dist-info") else "PKG-INFO")
    with open(path, encoding="utf-8") as file:
        headers = file.read().partition("\n\n")[0]
    (name,), (version,) = (re.findall(rf"(?im)^{key}: *(\S+)$", headers) for key in ("Name", "Version"))
    return name, version


def distributions_in(folder: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for entry in os.listdir(folder):
        stem, suffix = os.path.splitext(entry)
        if suffix in (".dist-info", ".egg-info"):
            name, version = name_and_version(os.path.join(folder, entry))
            # Some tools go by the folder's name, and some by the one inside.
            if normalize(name) != normalize(stem.partition("-")[0]) or normalize(name) in seen:
                sys.exit(1)
            seen.add(normalize(name))
            yield name, version
        elif suffix.lower() in (".dist-info", ".egg-info", ".egg", ".egg-link") or entry == "EGG-INFO":
            sys.exit(1)


def plugin_file(name: str) -> str | None:
    try:
        spec = find_spec(name.replace("-", "_"))
    except Exception:
        return None
    folders = (spec and spec.submodule_search_locations) or ()
    return next(filter(os.path.isfile, (os.path.join(it, "pulumi-plugin.json") for it in folders)), None)


def pip_has_list_settings() -> bool:
    env, home = os.environ.get, os.path.expanduser("~")
    support = "/Library/Application Support"
    shared = [
        *env("XDG_CONFIG_DIRS", "").split(":"),
        *env("XDG_DATA_DIRS", "").split(":"),
        "/etc/xdg",
        support,
    ]
    own = [env("XDG_CONFIG_HOME", ""), env("XDG_DATA_HOME", ""), f"{home}/.config", home + support]
    folders = [f"{it}/pip" for it in (*shared, *own, "/opt/homebrew/share") if it]
    files = [f"{it}/pip.conf" for it in (*folders, "/etc", f"{home}/.pip", sys.prefix, sys.base_prefix)]
    lines = [f"{name[4:]}=" for name in os.environ if name.startswith("PIP_")]
    for path in filter(os.path.isfile, [*files, env("PIP_CONFIG_FILE", "")]):
        with open(path, encoding="utf-8") as file:
            lines += file
    return any(re.match(rf"(?i)\s*(--)?({LIST_SETTINGS})\s*[=:]", line) for line in lines)


def main() -> None:
    if any(finder is not PathFinder and hasattr(finder, "find_distributions") for finder in sys.meta_path):
        sys.exit(1)
    found: dict[str, dict[str, str | None]] = {}
    # The empty entry is the program's folder. Any entry that isn't a folder, such as a zip file, fails.
    for entry in (entry for entry in sys.path if os.path.exists(entry or ".")):
        for name, version in distributions_in(entry or "."):
            if normalize(name) not in found:
                found[normalize(name)] = {"version": None, "plugin": plugin_file(name)}
            if entry and not found[normalize(name)]["version"]:
                found[normalize(name)]["version"] = version
    print(
        json.dumps({"distributions": found, "has_plain_pip": "pip" in found and not pip_has_list_settings()})
    )


main()
