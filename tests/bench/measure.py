"""Measures one run of a program."""

import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from support import Monitor
from support.launch import Run, Settings, command, finish

WORKLOADS = Path(__file__).parent / "workloads"


class Usage(NamedTuple):
    """CPU seconds (user and system), wall seconds and peak megabytes."""

    cpu: float
    wall: float
    memory: float


def median(usages):
    return Usage(*map(statistics.median, zip(*usages, strict=True)))


class Echo(Monitor):
    """Returns each resource's inputs without looking into them, so that the program waits less."""

    def RegisterResource(self, request):
        if not request.custom:
            return super().RegisterResource(request)
        return {"urn": self._urn(request), "id": f"{request.name}-id", "object": request.object}


def measure_command(plain):
    """Runs a `launch.Command` that must succeed."""
    with tempfile.NamedTemporaryFile("r") as report:
        wrapper = [sys.executable, "-S", "-I", Path(__file__).with_name("usage.py"), report.name]
        process = replace(plain, argv=[*wrapper, *plain.argv]).start()
        output = "".join(finish(process, timeout=1200))
        if process.returncode:
            raise RuntimeError(f"exit status {process.returncode}: {output}")
        return Usage(*map(float, report.read().split()))


def measure(program, sdk, env):
    """Runs `program` against a monitor in this process. Returns its usage and that monitor."""
    with Echo() as monitor:
        monitor.settings = Settings()
        if program.stem == "stack_outputs":
            numbers = range(int(env["N"]))
            monitor.STACK_OUTPUTS = {f"subnet{i}": {"id": f"s{i}", "zones": ["a", "b"]} for i in numbers}
        try:
            usage = measure_command(command(program, sdk, monitor.address, monitor.settings, env=env))
        except RuntimeError as error:
            raise RuntimeError(f"{program} under {sdk}: {error} {monitor.messages('error')}") from None
    assert Run(0, "", "", monitor).sdks == {sdk}
    return usage, monitor
