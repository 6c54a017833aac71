"""The run can't pass by mistake."""

import pytest

from conformance import languages
from conformance.failures import Failure, surprise
from conformance.suite import Result, Suite

LISTED = Failure("the cause", hangs=False)


@pytest.mark.parametrize(
    ("result", "listed", "wrong"),
    [
        (Result(True, "", None), None, False),
        (Result(False, "with the cause", None), LISTED, False),
        (Result(False, "", None), None, True),
        (Result(True, "with the cause", None), LISTED, True),
        (Result(False, "with another", None), LISTED, True),
        (Result(True, "", "a fault"), None, True),
        (Result(False, "with the cause", "a fault"), LISTED, True),
    ],
)
def test_only_a_pass_or_a_listed_failure_is_right(result, listed, wrong):
    assert bool(surprise(result, listed)) == wrong


@pytest.mark.parametrize(("claimed", "used"), [("ferrule", "official"), ("official", "ferrule")])
def test_a_run_on_the_other_sdk_is_a_fault(claimed, used, language, monkeypatch, tmp_path):
    real = languages.LANGUAGES[language]
    monkeypatch.setitem(languages.LANGUAGES, language, lambda _, *rest: real(used, *rest))
    with Suite(claimed, language, tmp_path / "workspace") as suite:
        result = suite.run("l1-empty")
    assert result.passed
    assert "another SDK" in result.fault
