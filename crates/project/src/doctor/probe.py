"""`ferrule doctor` runs this in the project's Python, of any version, under the name of Pulumi's launcher."""

import json
import os
import sys
from importlib import metadata, util
from urllib.parse import urlsplit
from urllib.request import url2pathname


def sdk() -> "str | None":
    """Which SDK the launcher would start the program with."""
    try:
        import pulumi.runtime
    except ImportError:
        return None
    return "ferrule" if pulumi.runtime.run_in_stack.__module__.startswith("ferrule.") else "official"


def source() -> "str | None":
    """What Ferrule was installed from, if that can be installed again."""
    for found in metadata.distributions(name="ferrule"):
        record = json.loads(found.read_text("direct_url.json") or "{}")
        url = record.get("url", "")
        if "vcs_info" in record:
            return f"{record['vcs_info']['vcs']}+{url}"
        if not url.startswith("file:"):
            return url or None
        path = url2pathname(urlsplit(url).path)
        return path if os.path.exists(path) else None
    return None


def installations() -> "dict[str, list[dict[str, str]]]":
    """Each copy of Ferrule, the official SDK and the provider packages, in the order of the import path."""
    copies: dict[str, list[dict[str, str]]] = {}
    for found in metadata.distributions():
        name = (found.metadata["Name"] or "").lower().replace("_", "-")
        copy = {"version": found.version or "", "folder": os.path.realpath(str(found.locate_file("")))}
        is_relevant = name in ("ferrule", "pulumi") or name.startswith(("pulumi-", "pulumiverse-"))
        if is_relevant and copy not in copies.setdefault(name, []):
            copies[name].append(copy)
    return copies


answer = {
    "sdk": sdk(),
    "executable": sys.executable,
    "has_ferrule": util.find_spec("ferrule") is not None,
    "has_pip": util.find_spec("pip") is not None,
    "source": source(),
    "installations": installations(),
    "requirements": {
        found.metadata["Name"] or "": found.requires or [] for found in metadata.distributions()
    },
}
with open(os.environ["FERRULE_ANSWER"], "w", encoding="utf-8") as file:
    json.dump(answer, file)
