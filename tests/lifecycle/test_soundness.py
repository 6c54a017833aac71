"""A quick selection of `make prove-gate`."""

import pytest

from .soundness.proof import GATES, prove


@pytest.mark.e2e
def test_no_gate_keeps_what_the_engine_destroys_and_each_keeps_most_of_what_is_safe():
    tally = prove(range(100))
    print(tally.report())
    assert tally.unsound == []
    assert tally.counts["destroyed"] > 100
    survivors = tally.counts["informed", "survivors"]
    assert survivors > 50
    assert [gate for gate in GATES if tally.counts["informed", gate] > survivors / 4] == []
