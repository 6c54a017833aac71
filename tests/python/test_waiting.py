"""A run fails as stuck only on proof. Otherwise it says what it waits for, and gives up at its limit."""

import pytest
from support.script import assert_failed, line, run

LIMIT = {"ferrule:waitLimit": "1"}
FUTURE = "loop = asyncio.get_running_loop(); future = loop.create_future()\n"
# Each completes the future long after a look at the run has found nothing that could.
WAKERS = {
    "signal": 'loop.add_signal_handler(signal.SIGALRM, future.set_result, "x"); signal.alarm(1)\n',
    "native thread": """
import ctypes
@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
def finish(_):
    time.sleep(1)
    loop.call_soon_threadsafe(future.set_result, "x")
os.keep = finish
ctypes.CDLL(None).pthread_create(ctypes.byref(ctypes.c_void_p()), None, finish, None)
""",
}
USES = {
    "input": 'thing("a", v=future)',
    "stray task": 'async def later(): thing("a", v=await future)\ntask = asyncio.ensure_future(later())',
    "entry point": 'async def main(): thing("a", v=await future)\npulumi.run(main)',
    "blocking invoke": 'thing("a", **pulumi.runtime.invoke("lab:index:echo", {"v": future}).value)',
    "before a transform": 'thing("a", v=future)\npulumi.runtime.register_resource_transform(lambda _: 1 / 0)',
}


@pytest.mark.parametrize(("waker", "use"), [*(("signal", use) for use in USES), ("native thread", "input")])
def test_a_future_that_is_completed_from_outside_is_waited_for(tmp_path, waker, use):
    result = run(tmp_path, FUTURE + WAKERS[waker] + USES[use])
    assert result.code == 0, result.output
    assert result.monitor.registered()["a"]["object"] == {"v": "x"}


def test_a_long_wait_is_announced_with_the_resource_the_input_and_the_line(tmp_path):
    body = FUTURE + 'thing("a", size=1, v=[future])'
    result = run(tmp_path, body, config={"ferrule:waitLimit": "4"})
    assert_failed(result)
    (notice,) = result.monitor.messages("warning")
    for text in (notice, *result.monitor.messages("error")):
        assert f'"a" (lab:index:Thing) at {tmp_path / line(body, "size=1")} waits for the input `v`' in text
    assert "still waiting" in notice
    assert "gave up" in result.monitor.messages("error")[0]


@pytest.mark.parametrize(
    "body",
    [
        "async def main():\n    await future  # here\npulumi.run(main)",
        "async def value():\n    await future  # here\npulumi.export('v', value())",
        "pulumi.runtime.invoke('lab:index:echo', {'v': future})  # here",
        "never, os.keep = pulumi.deferred_output()  # here\nthing('a', v=never.apply(str))",
        "thing('a', v=asyncio.to_thread(threading.Event().wait))  # here",
    ],
)
def test_without_proof_the_run_gives_up_at_its_limit(tmp_path, body):
    result = run(tmp_path, FUTURE + body, config=LIMIT)
    assert_failed(result)
    assert "gave up" in result.output
    assert line(FUTURE + body, "# here") in result.output


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (
            "thing('a', v=pulumi.deferred_output()[0].apply(str))  # here",
            "the input `v` (the deferred output at",
        ),
        ("pulumi.deferred_output()  # here", "the deferred output at"),
        (
            "def make():\n    ring = [*pulumi.deferred_output()]  # here\n"
            "    ring.append(ring)\n    return ring[0]\n"
            "thing('a', v=make())",
            "never settled",
        ),
        ("a, tie = pulumi.deferred_output()  # here\ntie(a.apply(lambda v: v))", "which waits for itself"),
        (
            "a, tie = pulumi.deferred_output()\nfirst = thing('first', v=Output.all(a, 1))  # here\n"
            "tie(thing('second', w=first.id.apply(str)).id)\nthing('bystander', v=first.id)",
            'circular dependency: the input `v` of "first" waits for resource "second"',
        ),
        (
            "group = pulumi.ComponentResource('lab:index:Group', 'group')\n"
            "child = thing('child', ResourceOptions(parent=group, depends_on=[group]))  # here\n"
            "thing('sibling', ResourceOptions(parent=group), v=child.id)",
            'the option depends_on of "child" names its own parent',
        ),
    ],
)
def test_with_proof_it_fails_without_any_limit(tmp_path, body, said):
    result = run(tmp_path, body, config={"ferrule:waitLimit": "0"})
    assert_failed(result)
    assert said in result.output
    assert line(body, "# here") in result.output
    assert "bystander" not in result.output


@pytest.mark.parametrize("wait", ["future", "pulumi.deferred_output()[0]"])
def test_a_failure_is_reported_and_not_the_wait_that_it_leaves(tmp_path, wait):
    result = run(tmp_path, f"{FUTURE}thing('a', v={wait})\nraise OSError('the cause')")
    assert_failed(result)
    assert "OSError: the cause" in result.output


@pytest.mark.parametrize(
    "body",
    [
        "later, tie = pulumi.deferred_output()\nthing('a', v=later)\nadd()\ntie(Output.from_input(1))",
        "thing('a', v=Output.from_input(1).apply(lambda v: add() or v))",
        "async def value():\n    return add() or 1\nthing('a', v=value())",
    ],
)
def test_a_transform_does_not_wait_for_what_its_caller_holds_up(tmp_path, body):
    result = run(
        tmp_path, f"add = lambda: pulumi.runtime.register_resource_transform(lambda _: None)\n{body}"
    )
    assert result.code == 0, result.output
    assert result.monitor.registered()["a"]["object"] == {"v": 1}


@pytest.mark.parametrize("threads", [True, False])
def test_gevent(tmp_path, threads):
    body = f"""
from gevent import monkey
monkey.patch_all(thread={threads})
thing("b", v=thing("a").id, w=pulumi.runtime.invoke("lab:index:echo", {{"n": 1}}).value)
"""
    result = run(tmp_path, body)
    assert result.code == 0, result.output
    assert result.monitor.registered()["b"]["object"] == {"v": "a-id", "w": {"n": 1}}


# asyncio's own loop for Windows, with its completion port played by `select`.
PROACTOR = """
import asyncio, select
from asyncio.proactor_events import BaseProactorEventLoop

class Port:
    def __init__(self):
        self.reads = {}
    def set_loop(self, loop):
        self.loop = loop
    def recv(self, sock, size):
        self.reads[future := self.loop.create_future()] = sock
        return future
    def select(self, timeout):
        self.reads = {future: sock for future, sock in self.reads.items() if not future.done()}
        ready = select.select(self.reads.values(), [], [], timeout)[0]
        for future, sock in list(self.reads.items()):
            if sock in ready:
                future.set_result(sock.recv(4096))
        return []
    def close(self):
        pass

class Loop(BaseProactorEventLoop):
    def __init__(self):
        super().__init__(Port())
        self.call_soon(self._loop_self_reading)
    def call_later(self, delay, callback, *args, **named):
        # Only the core's own wake-up may move the run on, never a periodic look.
        return super().call_later(delay + 3600 * (delay > 0.1), callback, *args, **named)

asyncio.new_event_loop = Loop
"""


def test_a_loop_that_has_no_readers_as_on_windows(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(PROACTOR)
    body = """
print(type(asyncio.get_running_loop()).__mro__[1].__name__)
last = thing("a", v=asyncio.sleep(0.05, 1))
echo = lambda v: pulumi.runtime.invoke("lab:index:echo", {"v": v}).value["v"]
for n in range(20):
    last = thing(f"b{n}", v=last.v.apply(echo))
"""
    result = run(tmp_path, body, env={"PYTHONPATH": str(tmp_path / "site")})
    assert (result.code, result.stdout) == (0, "BaseProactorEventLoop\n"), result.output
    assert result.monitor.registered()["b19"]["object"] == {"v": 1}
