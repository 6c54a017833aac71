import pytest

from .engine import observe
from .planner import assert_agrees, failing, predict
from .record import FILES, load

each_scenario = pytest.mark.parametrize("position", range(len(FILES)), ids=[path.stem for path in FILES])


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
def test_the_planner_predicts_the_recording(position, scenarios, predictions):
    assert_agrees(
        predictions[position], scenarios[position]["expect"], steps_only="varies" in scenarios[position]
    )


@each_scenario
def test_the_planner_predicts_the_engine(position, scenarios, predictions, observations):
    assert_agrees(predictions[position], observations[position], steps_only="varies" in scenarios[position])


def test_every_change_has_a_reason(predictions):
    steps = [step for prediction in predictions for step in prediction["steps"]]
    assert [step for step in steps if step["op"] != "same" and not step["reasons"]] == []
