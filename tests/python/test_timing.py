"""When inputs are read, and what the end of a run waits for."""

import threading

import pytest
from support import Monitor
from support.script import run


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
def test_an_input_is_read_after_the_program_has_yielded(tmp_path, value, change):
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


def test_so_are_inputs_that_no_variable_reaches(tmp_path):
    body = """
import weakref
class Disk(pulumi.CustomResource):
    names = {}
    def translate_input_property(self, key):
        return self.names.get(key, key)
@pulumi.input_type
class Spec:
    size: int
live = weakref.WeakValueDictionary()
disk = Disk("lab:index:Thing", "disk", {"disk_size": 1})
thing("weak", spec=live.setdefault("a", Spec(size=1)))
for n in range(100):
    thing(f"pad-{n}")
disk.names = {"disk_size": "diskSize"}
for spec in live.values():
    spec.size = 2
"""
    registered = run(tmp_path, body).monitor.registered()
    assert registered["disk"]["object"] == {"diskSize": 1}
    assert registered["weak"]["object"] == {"spec": {"size": 2}}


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
        "never = pulumi.deferred_output()[0]\nnever.apply(lambda _: thing('late'))",
        "never = pulumi.deferred_output()[0]\npulumi.runtime.invoke('lab:index:echo', {'n': never})",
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
