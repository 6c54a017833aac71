"""Unit tests with mocks, and tests on the planner, under the runners that the manual shows."""

import json
from pathlib import Path

import pytest

SUITES = Path(__file__).parent / "suites"
JEST = {"setupFiles": ["ferrule/register"], "fakeTimers": {"enableGlobally": True}}
RUNNERS = {
    "node": [
        "--require",
        "ferrule/register",
        "--test",
        "mocks.test.js",
        "planner.test.js",
        "pending-work.test.js",
    ],
    "jest": ["../../node_modules/jest/bin/jest.js", "--config", json.dumps(JEST), "jest.test.js"],
    "vitest": ["../../node_modules/vitest/vitest.mjs", "run", "vitest.test.mjs"],
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_the_suite_passes(node, runner):
    result = node(SUITES, *RUNNERS[runner])
    assert result.returncode == 0, result.stdout
    assert "pass" in result.stdout
