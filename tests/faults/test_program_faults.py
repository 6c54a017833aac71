"""Whatever a program does wrong, it never exits 0 with a resource missing, and it never hangs."""

import signal
import subprocess
import sys
import threading

import pytest
from support import Monitor
from support.launch import environment
from support.tools import NEWEST_NODE, interpreter_folder

VICTIMS_LINE = 'CustomResource(TYPE, "victim"'


@pytest.fixture(scope="module")
def program(cases):
    return cases("faults")


def without_proof(language, case):
    """Nothing proves that an asyncio future stays pending, so those runs end at their limit."""
    return (
        {"ferrule:waitLimit": "1"}
        if language == "python" and case in ("pending input", "pending apply")
        else {}
    )


def assert_failed(run):
    assert run.code > 0, run.output
    assert run.monitor.requests("SignalAndWaitForShutdown") == []
    assert "panicked" not in run.output


@pytest.mark.parametrize(
    "case", ["apply", "unused apply", "async apply", "exported apply", "transformation", "transform", "hook"]
)
def test_an_exception_fails_the_run_with_the_users_line(program, case):
    run = program.run(case)
    assert_failed(run)
    assert "broken on purpose" in run.output
    assert program.cited_in(run.output, "broken on purpose"), run.output
    assert not any(urn.endswith("::victim") for urn in run.monitor.resources)
    if case in ("transform", "hook"):
        assert "victim" in run.output


def test_an_exception_in_a_mock_fails_with_the_resource_and_the_users_line(cases, language):
    program = cases("mocked")
    interpreter = sys.executable if language == "python" else "node"
    done = subprocess.run(
        [interpreter, program.file], env=environment("ferrule"), capture_output=True, text=True, timeout=60
    )
    assert done.returncode > 0
    assert "victim" in done.stderr
    assert program.cited_in(done.stderr, "broken on purpose"), done.stderr


@pytest.mark.parametrize("case", ["pending input", "pending option", "cycle"])
def test_a_resource_that_can_never_be_registered_is_named_with_its_line(program, language, case):
    run = program.run(case, config=without_proof(language, case))
    assert_failed(run)
    assert "victim" in run.output
    assert program.cited_in(run.output, VICTIMS_LINE), run.output


def test_an_apply_that_can_never_run_fails_the_run(program, language):
    run = program.run("pending apply", config=without_proof(language, "pending apply"))
    assert_failed(run)
    assert run.output.strip()


@pytest.mark.parametrize(
    ("language", "case"), [("python", "exit"), ("node", "late thread")], indirect=["language"]
)
def test_work_that_can_be_finished_is(program, case):
    run = program.run(case)
    assert run.code == 0, run.output
    assert set(run.monitor.registered()) == {"first", "victim"}


@pytest.mark.parametrize(
    ("language", "case", "line"),
    [
        ("python", "exit in apply", "lambda _: sys.exit(0)"),
        ("python", "thread", VICTIMS_LINE),
        ("python", "late thread", VICTIMS_LINE),
        ("node", "exit", "const thing ="),
        ("node", "exit in apply", "const thing ="),
    ],
    indirect=["language"],
)
def test_work_that_is_cut_off_fails_the_run_saying_where(program, case, line):
    run = program.run(case)
    assert_failed(run)
    assert program.cited_in(run.output, line), run.output


@pytest.mark.parametrize("language", ["node"], indirect=True)
def test_a_worker_thread_fails_as_it_loads_the_sdk(program):
    run = program.run("thread")
    assert_failed(run)
    assert "in a worker thread" in run.output
    assert "victim" not in run.monitor.registered()


def test_a_child_process_leaves_the_run_alone(program):
    run = program.run("child")
    assert run.code == 0, run.output
    assert "child exited with 0" in run.stdout
    assert set(run.monitor.registered()) == {"first", "after"}


@pytest.mark.parametrize("language", ["python"], indirect=True)
def test_use_after_fork_is_an_error_in_the_child(program):
    run = program.run("child that registers")
    assert "child exited with 1" in run.stdout, run.output
    assert "fork" in run.stderr
    assert program.cited_in(run.stderr, VICTIMS_LINE)
    assert set(run.monitor.registered()) == {"first", "after"}


@pytest.mark.parametrize(
    ("language", "case"),
    [("python", "execlp"), ("python", "execve"), pytest.param("node", "execve", marks=pytest.mark.e2e)],
    indirect=["language"],
)
def test_another_program_cannot_end_the_run_with_its_own_status(program, language, case):
    # Node 20 has no `process.execve`.
    env = {"PATH": str(interpreter_folder("nodejs", NEWEST_NODE))} if language == "node" else None
    run = program.run(case, env=env)
    assert_failed(run)
    assert "not a function" not in run.output
    assert program.cited_in(run.output, f".{case}("), run.output


@pytest.mark.parametrize("language", ["python"], indirect=True)
def test_a_forked_child_may_become_another_program(program):
    run = program.run("exec in child")
    assert run.code == 0, run.output
    assert run.monitor.registered()["victim"]["object"] == {"value": 7}


def test_sigint_ends_a_waiting_run_without_success(program):
    waiting, ended = threading.Event(), threading.Event()

    def hold(method, request):
        if method == "RegisterResource" and request.name == "first":
            waiting.set()
            ended.wait()

    def interrupt(process):
        assert waiting.wait(60)
        process.send_signal(signal.SIGINT)

    try:
        run = program.run("dependents", monitor=Monitor(before=hold), during=interrupt, timeout=20)
    finally:
        ended.set()
    assert run.code != 0
    assert run.monitor.requests("SignalAndWaitForShutdown") == []
