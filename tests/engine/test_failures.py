"""The engine deletes what a successful run leaves out, so a run that went wrong must not succeed."""

import random

import pytest
from support import Fault, Stack, entry_point, line_of

NAMES = {"first", "late", "reader", "indirect", "ordered", "other", "other-reader"}


@pytest.fixture(scope="module")
def deployed(engine, program, sdk, tmp_path_factory):
    with Stack(engine, tmp_path_factory.mktemp("failures"), sdk=sdk) as stack:
        stack.use(program("failing"))
        assert set(stack.up().ops) == NAMES
        yield stack


@pytest.mark.parametrize(("mode", "message"), [("throw", "thrown at the top"), ("apply", "thrown in apply")])
def test_a_program_that_throws_fails_with_its_line_and_deletes_nothing(deployed, program, mode, message):
    outcome = deployed.up(env={"MODE": mode}, check=False)
    assert outcome.code != 0
    assert outcome.calls == []
    assert message in outcome.output
    file = program("failing")
    name, line = entry_point(file), line_of(file, message)
    assert f"{name}:{line}" in outcome.output or f'{name}", line {line}' in outcome.output


def test_exiting_with_zero_while_work_is_outstanding_deletes_nothing(deployed):
    outcome = deployed.up(env={"MODE": "exit"}, check=False)
    assert outcome.code != 0
    assert outcome.calls == []


@pytest.mark.parametrize("kind", ["refuse", "unavailable", "die"])
def test_a_broken_monitor_call_deletes_nothing(deployed, request, kind):
    # With any engine, at least this many calls come before the last registration has been answered.
    fault = Fault(random.Random(request.node.name).randrange(len(NAMES) + 2), kind)
    outcome = deployed.up(fault=fault, check=False)
    assert outcome.calls == []
    assert outcome.code != 0


def test_continue_on_error_fails_exactly_the_dependents(stack, program):
    stack.use(program("failing"))
    stack.provider.failures["Create", "first"] = 1
    outcome = stack.up("--continue-on-error", check=False)
    assert outcome.code != 0
    assert "Create of first was told to fail" in outcome.output
    assert set(stack.provider.live) == {"other-1", "other-reader-1"}
