"""Writes what the current engine does into each scenario's `expect`. Run it with `make record-lifecycle`."""

import json
from pathlib import Path

from support.tools import CURRENT_VERSION

from .engine import observe
from .planner import failing, predict

FILES = sorted((Path(__file__).parent / "scenarios").glob("*.json"))


def load():
    return [json.loads(path.read_text()) for path in FILES]


def main():
    scenarios = load()
    observations = observe(scenarios, failing(predict(scenarios)))
    for path, scenario, observed in zip(FILES, scenarios, observations, strict=True):
        path.write_text(_layout(scenario | {"engine": CURRENT_VERSION, "expect": observed}, "") + "\n")


def _layout(value, indent):
    """JSON with one line for each resource, step and call."""
    inner = indent + "  "
    if isinstance(value, dict) and len(indent) < 4 and {"name", "steps"} & value.keys():
        lines = [f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in value) + f"\n{indent}]"
    return json.dumps(value)


if __name__ == "__main__":
    main()
