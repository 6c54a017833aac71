"""Compares what two runs sent, apart from what may differ: order, source positions and callback tokens."""

import difflib
import json
from pathlib import Path

from . import references
from .launch import language_of, launch
from .monitor import Monitor
from .values import OUTPUT, is_a, plain, rewrite

#: Calls that only ask about the engine, or that name the root to engines older than any we support.
_NEGOTIATION = {"GetDeploymentInfo", "SupportsFeature", "GetRootResource", "SetRootResource"}
_POSITIONS = {"sourcePosition", "stackTrace", "parentStackTraceHandle"}
_PROPERTIES = {"object", "properties", "args", "outputs", "replacement_trigger"}
_SETS = {"dependencies", "urns", "dependsOn", "depends_on", "replace_with"}


def normalise(monitor, language):
    """What `monitor` received, callback answers included, as a sorted list of JSON texts."""
    # Ferrule always sets `aliasSpecs`. For a Python program the engine ignores it.
    ignored = _POSITIONS | ({"aliasSpecs"} if language == "python" else set())
    skipped = _NEGOTIATION | (references.selected.calls_lacking if language == "node" else set())
    entries = [
        {"call": method, **_fields(request, ignored)}
        for method, request in monitor.calls
        if method not in skipped
    ]
    entries += [
        {"answer": kind, "for": subject, **_fields(answer, ignored)}
        for kind, subject, answer in monitor.callbacks
    ]
    # An official Node transform turns an unset `deleteBeforeReplace` into false, and Ferrule's doesn't.
    for options in (entry.get("options", {}) for entry in entries if language == "node"):
        if options.get("delete_before_replace") is False:
            del options["delete_before_replace"]
    return sorted(json.dumps(entry, default=bytes.hex) for entry in entries)


def _fields(message, ignored):
    if message.DESCRIPTOR.name == "Callback":
        return {}
    fields = {}
    for field, value in message.ListFields():
        name, kind = field.name, field.message_type
        if name in ignored:
            continue
        if name in _PROPERTIES:
            fields[name] = rewrite(plain(value), _sort_dependencies)
        elif kind and kind.GetOptions().map_entry:
            nested = kind.fields_by_name["value"].message_type
            fields[name] = {k: _fields(value[k], ignored) if nested else value[k] for k in sorted(value)}
        elif field.is_repeated:
            items = [_fields(item, ignored) if kind else item for item in value]
            fields[name] = sorted(items) if name in _SETS else items
        else:
            fields[name] = _fields(value, ignored) if kind else value
    return fields


def _sort_dependencies(value):
    if is_a(value, OUTPUT) and "dependencies" in value:
        return {**value, "dependencies": sorted(value["dependencies"])}
    return value


def assert_same_requests(official, ferrule, language):
    """Fails with a diff unless the two monitors received the same."""
    expected, actual = normalise(official, language), normalise(ferrule, language)
    if expected == actual:
        return
    common = {entry for entry in set(expected) & set(actual) if expected.count(entry) == actual.count(entry)}

    def lines(entries):
        differing = [json.loads(entry) for entry in entries if entry not in common]
        return json.dumps(differing[:20], indent=1).splitlines()

    diff = difflib.unified_diff(lines(expected), lines(actual), "official", "ferrule", n=8, lineterm="")
    raise AssertionError("the requests differ:\n" + "\n".join(line[:300] for line in list(diff)[:200]))


def assert_parity(program, *, monitor=Monitor, **options):
    """Runs `program` under both SDKs and returns the official run and Ferrule's.

    Both must succeed and send the same. `monitor` makes each run's monitor; other keywords go to `launch`.
    """
    program, options["env"] = references.selected.stage(program, options.get("env"))
    runs = []
    for sdk in ("official", "ferrule"):
        run = launch(program, sdk, monitor=monitor(), **options)
        assert run.code == 0, f"{sdk}: {run.output}"
        assert run.sdks == {sdk}
        runs.append(run)
    assert_same_requests(runs[0].monitor, runs[1].monitor, language_of(Path(program)))
    return runs
