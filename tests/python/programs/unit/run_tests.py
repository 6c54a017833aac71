"""Runs in one process share nothing, in turn or at once."""

import asyncio
import gc
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import ferrule
import pytest
from ferrule import Output
from ferrule.testing import Stack
from lab import Thing

SHARED = Output.concat("made ", Output.from_input("at import").apply(str))


class Recorder(ferrule.runtime.Mocks):
    def __init__(self):
        self.names = []

    def new_resource(self, args):
        self.names.append(args.name)
        return args.name, args.inputs

    def call(self, args):
        return args.args


def names(plan):
    return sorted(step["name"] for step in plan.steps)


def test_a_worker_thread_means_the_only_run_that_there_is():
    def program():
        with ThreadPoolExecutor() as pool:
            Thing(pool.submit(lambda: ferrule.Config().require("name")).result())

    assert names(Stack(config={"name": "a"}).plan(program)) == ["a"]


def test_a_resource_from_a_thread_fails_the_stacks_that_it_may_belong_to():
    meet = threading.Barrier(2, timeout=30)

    def program():
        meet.wait()
        with ThreadPoolExecutor() as pool:
            pool.submit(Thing, "lost")
        meet.wait()

    with ThreadPoolExecutor() as pool:
        for plan in [pool.submit(Stack().plan, program) for _ in range(2)]:
            with pytest.raises(RuntimeError, match=r'"lost".*outside any run'):
                plan.result()


def test_stacks_in_threads():
    meet = threading.Barrier(4, timeout=30)

    def plan(name):
        def program():
            first = Thing(f"{name}1", text=SHARED)
            meet.wait()
            first.text.apply(lambda text: Thing(f"{ferrule.Config().require('name')}2 {text}"))
            ferrule.runtime.register_stack_transformation(lambda args: seen.append(args.name))

        seen = []
        return names(Stack(stack=name, config={"name": name}).up(program)), seen

    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(plan, "abcd"))
    assert plans == [([f"{it}1", f"{it}2 made at import"], [f"{it}2 made at import"]) for it in "abcd"]


def test_stacks_in_tasks():
    async def plan(name, started, other):
        async def program():
            Thing(f"{name}1")
            started.set()
            await other.wait()
            Thing(f"{ferrule.get_stack()}2")

        return names(Stack(stack=name).plan(program))

    async def both():
        a, b = asyncio.Event(), asyncio.Event()
        return await asyncio.gather(plan("a", a, b), plan("b", b, a))

    assert asyncio.run(both()) == [["a1", "a2"], ["b1", "b2"]]


def test_a_stack_inside_a_stack():
    inner = []
    outer = Stack().plan(lambda: (Thing("a"), inner.append(Stack().plan(lambda: Thing("b"))), Thing("c")))
    assert (names(outer), names(inner[0])) == (["a", "c"], ["b"])


def plan_in_worker(number):
    return names(Stack().plan(lambda: Thing(f"b{number}", v=Thing("a", text=SHARED.apply(str)).id)))


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_stacks_in_forked_workers():
    assert plan_in_worker(0) == ["a", "b0"]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        plans = pool.map_async(plan_in_worker, range(20), chunksize=1).get(60)
    assert plans == [["a", f"b{number}"] for number in range(20)]
    assert plan_in_worker(0) == ["a", "b0"]


def test_mocks_in_threads():
    meet = threading.Barrier(2, timeout=30)

    def mocked(name):
        ferrule.runtime.set_mocks(recorder := Recorder(), stack=name)
        meet.wait()
        ferrule.runtime.test(lambda: Thing(ferrule.get_stack()))()
        return recorder.names

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(mocked, "ab")) == [["a"], ["b"]]


def test_a_mocked_test_beside_a_running_stack():
    ferrule.runtime.set_mocks(recorder := Recorder(), stack="mocked")
    meet = threading.Barrier(2, timeout=30)
    with ThreadPoolExecutor() as pool:
        plan = pool.submit(
            Stack(config={"size": "big"}).plan, lambda: (meet.wait(), meet.wait(), Thing("planned"))
        )
        meet.wait()
        assert (ferrule.get_stack(), ferrule.Config().get("size")) == ("mocked", None)
        ferrule.runtime.test(lambda: Thing("outside"))()
        meet.wait()
    assert (names(plan.result()), recorder.names) == (["planned"], ["outside"])


def test_a_thread_of_a_mocked_test_may_invoke():
    ferrule.runtime.set_mocks(Recorder())

    def body():
        with ThreadPoolExecutor() as pool:
            assert pool.submit(ferrule.runtime.invoke, "lab:index:echo", {"n": 1}).result().value == {"n": 1}

    ferrule.runtime.test(body)()


def test_what_earlier_mocks_left_is_done_before_the_next_test():
    ferrule.runtime.set_mocks(earlier := Recorder())
    Thing("b", v=Thing("a").id)
    ferrule.runtime.set_mocks(Recorder())
    ferrule.runtime.test(lambda: None)()
    assert earlier.names == ["a", "b"]


def test_a_failed_test_leaves_no_open_resource_to_the_next():
    ferrule.runtime.set_mocks(Recorder())

    def broken():
        Thing("open", v=asyncio.get_running_loop().create_future())
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        ferrule.runtime.test(broken)()
    ferrule.runtime.test(lambda: Thing("next"))()


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="counts the open files there")
def test_finished_runs_are_let_go():
    def open_files(runs):
        for _ in range(runs):
            Stack().plan(lambda: Thing("a"))
            ferrule.runtime.set_mocks(Recorder())
            ferrule.runtime.test(lambda: Thing("a"))()
        gc.collect()
        return len(os.listdir("/dev/fd"))

    # A core's thread closes its own files, a moment later.
    assert open_files(1) + 100 > open_files(100)
