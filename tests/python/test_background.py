"""A run waits for the tasks, timers and threads of its program, and fails if one outlasts the limit."""

import pytest
from support.script import assert_failed, line, run

LIMIT = {"ferrule:waitLimit": "0.5"}
START = """
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
loop, stop = asyncio.get_running_loop(), threading.Event()
threading.Thread(target=lambda: (threading.main_thread().join(), stop.set()), daemon=True).start()
"""
ENDLESS = {
    "task": "async def later():\n    await loop.create_future()  # here\n"
    "os.keep = asyncio.ensure_future(later())",
    "timer": "loop.call_later(600, pulumi.CustomResource, 'lab:index:Thing', 'late')  # here",
    "thread": "threading.Thread(target=stop.wait, args=[2]).start()  # here",
    "pool job": "ThreadPoolExecutor().submit(stop.wait, 2)  # here",
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_work_that_outlasts_the_limit_fails_the_run_by_name(tmp_path, kind):
    body = START + ENDLESS[kind]
    result = run(tmp_path, body, config=LIMIT)
    assert_failed(result)
    (error,) = result.monitor.messages("error")
    for part in (f"the {kind}", line(body, "# here"), "ferrule:checks.unfinished-work"):
        assert part in error


def test_it_is_named_after_three_seconds_and_still_waited_for(tmp_path):
    body = "asyncio.get_running_loop().call_later(delay=4, callback=lambda: thing('late'))"
    result = run(tmp_path, body)
    assert (result.code, set(result.monitor.registered())) == (0, {"late"}), result.output
    (notice,) = result.monitor.messages("warning")
    assert f"the timer started at {tmp_path / line(body, 'call_later')}" in notice


@pytest.mark.parametrize(("level", "warnings"), [("allow", 0), ("warn", 2)])
def test_the_stack_can_let_it_go(tmp_path, level, warnings):
    body = f"{START}{ENDLESS['task']}\n{ENDLESS['timer']}\nthing('a')"
    result = run(tmp_path, body, config={"ferrule:checks": f'{{"unfinished-work": "{level}"}}'})
    assert (result.code, set(result.monitor.registered())) == (0, {"a"}), result.output
    assert len(result.monitor.messages("warning")) == warnings


def test_daemons_idle_pools_and_cancelled_timers_are_not_waited_for(tmp_path):
    body = """
os.pools = [ThreadPoolExecutor(), ProcessPoolExecutor(1)]
assert [pool.submit(abs, -1).result() for pool in os.pools] == [1, 1]
loop.call_later(600, thing, "never").cancel()
thing("a", v=asyncio.wait_for(asyncio.to_thread(abs, -1), 600))
"""
    result = run(tmp_path, START + body, config=LIMIT)
    assert (result.code, result.monitor.messages("warning")) == (0, []), result.output


@pytest.mark.parametrize(
    "body",
    [
        "threading.Timer(0.2, loop.call_soon_threadsafe, [thing, 'late']).start()",
        "loop.run_in_executor(None, time.sleep, 0.2).add_done_callback(lambda _: thing('late'))",
        "os.pool = ProcessPoolExecutor(1)\njob = os.pool.submit(time.sleep, 0.2)\n"
        "job.add_done_callback(lambda _: (time.sleep(0.2), loop.call_soon_threadsafe(thing, 'late')))",
        "def step(n):\n    loop.call_soon(step, n - 1) if n else thing('late')\nstep(20_000)",
    ],
    ids=["thread", "default executor", "a job's slow callback", "chain of callbacks"],
)
def test_a_resource_that_it_leads_to_is_registered(tmp_path, body):
    result = run(tmp_path, START + body)
    assert (result.code, set(result.monitor.registered())) == (0, {"late"}), result.output


@pytest.mark.parametrize(
    "body",
    [
        "async def late():\n    raise OSError('lost')\nos.keep = asyncio.ensure_future(late())",
        "def late():\n    raise OSError('lost')\nthreading.Thread(target=late).start()",
    ],
    ids=["held task", "thread"],
)
def test_an_exception_that_nothing_sees_fails_the_run(tmp_path, body):
    result = run(tmp_path, body)
    assert_failed(result)
    (error,) = result.monitor.messages("error")
    assert "OSError: lost" in error


def test_an_exception_that_the_program_handles_does_not(tmp_path):
    body = """
async def late():
    raise OSError
os.keep = asyncio.ensure_future(late())
thing("a", v=Output.from_input(asyncio.gather(os.keep, return_exceptions=True)).apply(len))
"""
    assert run(tmp_path, body).code == 0


@pytest.mark.parametrize(
    ("removal", "use"),
    [
        ("del asyncio.tasks._leave_task", "Output.from_input(asyncio.sleep(0))._block()"),
        (
            "import pickle; del pickle._Pickler._batch_setitems",
            "pulumi.dynamic.dynamic.serialize_provider(pulumi.dynamic.ResourceProvider())",
        ),
    ],
    ids=["asyncio", "pickle"],
)
def test_a_private_name_that_python_has_dropped_fails_the_run(tmp_path, removal, use):
    result = run(tmp_path, f"{removal}\n{use}")
    assert_failed(result)
    assert "[unsupported]" in result.output
