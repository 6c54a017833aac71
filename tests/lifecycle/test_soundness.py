"""A quick selection of `make prove-gate`."""

import pytest

from .soundness import keeping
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


#: By language and mode: a threat that no preview shows, and harmless changes that differ from their preview.
SELECTION = {
    "python, deployed": [1, 4, 5, 28, 33],
    "node, first use": [130, 124, 129, 142, 146],
    "python, approval": [198, 160, 162, 165, 173],
    "node, --keep": [304, 282, 289, 292, 296],
}


@pytest.mark.e2e
@pytest.mark.parametrize("seeds", SELECTION.values(), ids=SELECTION)
def test_what_is_kept_survives_a_deployment_that_differs_from_its_preview(seeds):
    tally = keeping.prove(seeds)
    assert tally.faults == []
    assert (tally.reached.total(), tally.counts["harmless"], tally.completed) == (1, 4, 1), tally.report()
