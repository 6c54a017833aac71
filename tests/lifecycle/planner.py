"""Runs scenarios on the simulator, and compares what it expects with what the engine did."""

import itertools
import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def predict(scenarios):
    """For each scenario: `steps` (with `batch`, `call` and `reasons`), `inputs`, `ids` and `error`."""
    command = ["cargo", "run", "--quiet", "--locked", "--package", "ferrule-predict"]
    stdin = json.dumps(scenarios)
    return json.loads(
        subprocess.run(command, cwd=ROOT, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def failing(predictions):
    return [position for position, prediction in enumerate(predictions) if prediction["error"]]


def assert_agrees(prediction, observed, *, steps_only=False):
    error = prediction["error"] and prediction["error"]["kind"]
    assert error == observed["error"]
    batches = [list(batch) for _, batch in itertools.groupby(prediction["steps"], lambda step: step["batch"])]
    # A refused deletion stops its batch wherever the engine happened to be in it.
    cut_short = error == "protected-delete" and len(batches[-1]) > 1
    steps = [[{"op": step["op"], "name": step["name"]} for step in batch] for batch in batches]
    _assert_in_order(steps, observed["steps"], cut_short)
    if steps_only:
        return
    calls = [[step["call"] for step in batch if step["call"]] for batch in batches]
    _assert_in_order(calls, observed["calls"], cut_short)
    if not cut_short:
        assert (prediction["inputs"], prediction["ids"]) == (observed["inputs"], observed["ids"])


def _assert_in_order(batches, happened, cut_short):
    """`happened` is the batches one after another, each in any order."""
    rest = list(happened)
    for batch in batches[: -1 if cut_short else None]:
        done, rest = rest[: len(batch)], rest[len(batch) :]
        assert sorted(batch, key=_canonical) == sorted(done, key=_canonical)
    assert [item for item in rest if not (cut_short and item in batches[-1])] == []


def _canonical(item):
    return json.dumps(item, sort_keys=True)
