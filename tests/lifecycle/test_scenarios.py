import json
import subprocess
import sys
from pathlib import Path

import pytest

from .engine import observe
from .planner import assert_agrees, failing, predict
from .record import FILES, load

each_scenario = pytest.mark.parametrize("position", range(len(FILES)), ids=[path.stem for path in FILES])

#: The SDK repairs a leading dot, so these do what the path asks, where the engine alone drops or rejects it.
REPAIRED = {
    "nginx-leading-dot": ["create-replacement", "replace", "delete-replaced"],
    "nginx-leading-dot-ignore": ["same"],
    "nginx-leading-dot-other-change": ["update"],
    # The engine can't follow these, and the SDK resolves them against the state.
    "ignore-inside-json-string": ["same"],
    "ignore-prefix-glob": ["same"],
}


@pytest.fixture(scope="module")
def scenarios():
    return load()


@pytest.fixture(scope="module")
def predictions(scenarios):
    return predict(scenarios)


@pytest.fixture(scope="module")
def observations(scenarios, predictions):
    return observe(scenarios, failing(predictions))


@each_scenario
def test_the_simulator_predicts_the_recording(position, scenarios, predictions):
    assert_agrees(
        predictions[position], scenarios[position]["expect"], steps_only="varies" in scenarios[position]
    )


@each_scenario
@pytest.mark.e2e
def test_the_simulator_predicts_the_engine(position, scenarios, predictions, observations):
    assert_agrees(predictions[position], observations[position], steps_only="varies" in scenarios[position])


def test_every_change_has_a_reason(predictions):
    steps = [step for prediction in predictions for step in prediction["steps"]]
    assert [step for step in steps if step["op"] != "same" and not step["reasons"]] == []


@pytest.fixture(scope="module")
def plans_of_programs(scenarios):
    command = [sys.executable, Path(__file__).with_name("as_program.py")]
    return json.loads(subprocess.check_output(command, input=json.dumps(scenarios), text=True))


@each_scenario
def test_a_program_gets_the_recorded_steps(position, scenarios, plans_of_programs):
    def ops(steps):
        return {it["name"]: [step["op"] for step in steps if step["name"] == it["name"]] for it in steps}

    scenario, plan = scenarios[position], plans_of_programs[position]
    expected = ops(scenario["expect"]["steps"]), scenario["expect"]["error"]
    if scenario["name"] in REPAIRED:
        expected = {"a": REPAIRED[scenario["name"]]}, None
    assert (ops(plan["steps"]), plan["error"] and plan["error"]["kind"]) == expected
