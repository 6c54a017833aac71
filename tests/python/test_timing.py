"""When inputs are read, and what the end of a run waits for."""

import threading

import pytest
from support import Monitor, launch, write_program

HEADER = """
import asyncio, os, sys, threading, time
import pulumi
from pulumi import Output, ResourceOptions
def thing(name, opts=None, **props):
    return pulumi.CustomResource("lab:index:Thing", name, props, opts)
"""


def run(tmp_path, body, **options):
    return launch(write_program(tmp_path, {"__main__.py": HEADER + body}), timeout=60, **options)


def test_the_engine_gets_a_resource_while_the_program_is_making_more(tmp_path):
    def before(_, request):
        if getattr(request, "name", None) == "first":
            (tmp_path / "seen").touch()

    body = """
shared = {"app": "web"}
thing("first", ResourceOptions(ignore_changes=["a"]), a=[shared, shared], b=pulumi.StringAsset(""))
del shared
thing("second")
while not os.path.exists("seen"):
    time.sleep(0.01)
"""
    assert run(tmp_path, body, monitor=Monitor(before=before)).code == 0


@pytest.mark.parametrize(
    ("value", "change"),
    [
        ("kept", "kept.append(1)"),
        ("[kept, kept]", "kept.append(1)"),
        ("({'a': (kept,)},)", "kept.append(1)"),
        ("[inner := [kept], inner]", "del inner; kept.append(1)"),
        ("Output.from_input(kept)", "kept.append(1)"),
        ("args", "vars(args)['items'].append(1)"),
    ],
)
def test_nothing_goes_early_that_the_program_can_still_reach(tmp_path, value, change):
    body = f"""
@pulumi.input_type
class Args:
    items: list
kept, args = [], Args(items=[])
thing("first", value={value})
thing("second")
{change}
thing("third")
"""
    assert "1" in str(run(tmp_path, body).monitor.registered()["first"]["object"])


@pytest.mark.parametrize(
    "body",
    [
        "async def late():\n    await asyncio.sleep(0.3)\n    thing('late')\nasyncio.ensure_future(late())",
        "asyncio.get_running_loop().call_later(0.3, thing, 'late')",
        "thing('late', n=asyncio.to_thread(time.sleep, 0.6))",
        "thing('first').id.apply(lambda _: thing('late'))\nsys.exit(0)",
    ],
)
def test_a_run_waits_for_what_can_still_make_a_resource(tmp_path, body):
    result = run(tmp_path, body)
    assert result.code == 0, result.output
    assert "late" in result.monitor.registered()


@pytest.mark.parametrize(
    "body",
    [
        "async def late():\n    raise OSError('lost')\nasyncio.ensure_future(late())",
        "async def late():\n    sys.exit(0)\nthing('late', n=late())",
        "threading.Thread(target=lambda: (time.sleep(0.3), thing('late'))).start()",
        "never, _ = pulumi.deferred_output()\nnever.apply(lambda _: thing('late'))",
        "never, _ = pulumi.deferred_output()\npulumi.runtime.invoke('lab:index:echo', {'n': never})",
        "async def main():\n    await pulumi.deferred_output()[0].future()\npulumi.run(main)",
        "thing('late', n=Output.from_input(0).apply(lambda n: 1 / n))\nsys.exit(256)",
        "loop = Output.from_input(1).apply(lambda _: loop)\nloop.apply(lambda _: thing('late'))",
    ],
)
def test_lost_work_fails_the_run_before_the_engine_is_told_it_is_complete(tmp_path, body):
    result = run(tmp_path, body)
    assert result.code != 0
    assert "__main__.py" in result.output
    assert not result.monitor.requests("SignalAndWaitForShutdown")


def test_independent_resources_drain_after_a_failure(tmp_path):
    def before(_, request):
        if getattr(request, "name", None) == "slow":
            threading.Event().wait(0.3)

    body = """
thing("broken", n=Output.from_input(0).apply(lambda n: 1 / n))
thing("slow").id.apply(lambda _: thing("after"))
"""
    result = run(tmp_path, body, monitor=Monitor(before=before))
    assert result.code != 0
    assert set(result.monitor.registered()) == {"slow", "after"}
    assert "ZeroDivisionError" in result.output


def test_many_blocking_invokes_in_callbacks_do_not_exhaust_the_stack(tmp_path):
    body = """
echo = lambda n: pulumi.runtime.invoke("lab:index:echo", {"n": n}).value["n"]
pulumi.export("sum", Output.all(*[Output.from_input(n).apply(echo) for n in range(400)]).apply(sum))
"""
    result = run(tmp_path, body)
    assert result.code == 0, result.output[-2000:]
    assert result.monitor.stack_outputs() == {"sum": sum(range(400))}
