"""A monitor that refuses, dies, fails a resource or takes its time."""

import random
import socket
import threading
import time

import pytest
from support import UNKNOWN, Fault, Monitor
from support.launch import Settings, command, finish

KINDS = ["refuse", "unavailable", "die"]


@pytest.mark.parametrize("legacy", [False, True])
def test_whichever_call_breaks_success_means_that_everything_was_registered(cases, legacy):
    program = cases("realistic")
    whole = program.run(monitor=Monitor(legacy=legacy))
    assert whole.code == 0, whole.output
    assert len(whole.monitor.resources) == 14

    seeded = random.Random(f"{program.file.name} {legacy}")
    for at in range(len(whole.monitor.calls)):
        fault = Fault(at, seeded.choice(KINDS))
        run = program.run(monitor=Monitor(legacy=legacy, fault=fault), timeout=30)
        broken, _ = run.monitor.calls[at]
        context = f"{fault} at {broken}: {run.output}"
        if run.code == 0:
            assert run.monitor.resources == whole.monitor.resources, context
            assert broken == "SignalAndWaitForShutdown", context
        else:
            assert run.code > 0, context
            assert ("engine" if fault.kind == "die" else "injected fault") in run.output, context
            assert "panicked" not in run.output, context


def test_a_monitor_that_was_never_there_fails_the_run(cases, sdk):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        process = command(cases("realistic").file, sdk, address, Settings()).start()
        _, stderr = finish(process, timeout=30)
    assert process.returncode > 0
    assert "engine" in stderr


def test_no_call_has_a_deadline(cases):
    remaining = []

    class Timing(Monitor):
        def dispatch(self, method, request, context):
            remaining.append(context.time_remaining())
            return super().dispatch(method, request, context)

    assert cases("realistic").run(monitor=Timing()).code == 0
    # grpcio reports the lack of a deadline as one that is centuries away.
    assert min(remaining) > 1e9


def test_a_slow_resource_is_not_mistaken_for_a_stall(cases):
    def dawdle(method, request):
        if method == "RegisterResource" and request.name == "vpc":
            time.sleep(3)

    run = cases("realistic").run(monitor=Monitor(before=dawdle), config={"ferrule:waitLimit": "1"})
    assert run.code == 0, run.output
    assert "alarm" in run.monitor.registered()


def test_a_failed_registration_leaves_what_reads_it_unknown(cases):
    run = cases("faults").run("dependents", monitor=Monitor(failing={"first"}))
    sent = run.monitor.registered()
    assert set(sent) == {"first", "reader", "indirect", "other", "other-reader"}
    assert sent["reader"]["object"] == {"size": UNKNOWN}
    assert run.code > 0


@pytest.mark.parametrize("parallel", [1, 8])
def test_registrations_in_flight_reach_the_engines_parallel_and_stay_within_it(cases, parallel):
    full, waiting, peaks = threading.Event(), set(), []

    def hold(method, request):
        if method == "RegisterResource" and request.custom:
            waiting.add(request.name)
            peaks.append(len(waiting))
            if len(waiting) >= parallel:
                full.set()
            full.wait(20)
            time.sleep(0.001)
            waiting.remove(request.name)

    run = cases("faults").run("many", monitor=Monitor(before=hold), parallel=parallel)
    assert len(run.monitor.registered()) == 301
    assert max(peaks) == parallel
