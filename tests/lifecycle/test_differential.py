"""The simulator against the real engine, on random scenarios. `LIFECYCLE_SEEDS=500` runs more of them."""

import json
import os

import pytest

from .engine import observe
from .generate import scenario
from .planner import assert_agrees, failing, predict

pytestmark = pytest.mark.e2e

SEEDS = range(int(os.environ.get("LIFECYCLE_SEEDS", "60")))
#: How many scenarios share a stack. The engine's own cost grows faster than a stack does.
PER_STACK = 60


@pytest.fixture(scope="module")
def results():
    pairs = []
    for start in SEEDS[::PER_STACK]:
        scenarios = [scenario(seed) for seed in SEEDS[start : start + PER_STACK]]
        predictions = predict(scenarios)
        pairs += zip(predictions, observe(scenarios, failing(predictions)), strict=True)
    return pairs


@pytest.mark.parametrize("seed", SEEDS)
def test_the_simulator_agrees_with_the_engine(seed, results):
    prediction, observed = results[seed]
    print(json.dumps(scenario(seed)), json.dumps(prediction), json.dumps(observed), sep="\n")
    assert_agrees(prediction, observed)


def test_the_scenarios_reach_every_kind_of_reason(results):
    reasons = {
        reason for prediction, _ in results for step in prediction["steps"] for reason in step["reasons"]
    }
    wanted = ["replaceOnChanges", "ignored:", "its input", "deletedWith", "replaceWith", "replacementTrigger"]
    wanted += ["renamed:", "retained:", "no longer declares", "the provider asks"]
    assert [words for words in wanted if not any(words in reason for reason in reasons)] == []
