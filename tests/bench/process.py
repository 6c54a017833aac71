"""The parts that measure the program's process alone, against a monitor that only echoes."""

import importlib.metadata
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from support import Monitor, assert_same_requests, program_file

from .measure import WORKLOADS, Usage, measure, median
from .run import Row, Run


class Workload(NamedTuple):
    language: str
    name: str
    size: int

    @property
    def title(self) -> str:
        return f"{self.language.title()} {self.name}"

    def run(self, sdk: str, size: int) -> tuple[Usage, Monitor]:
        return measure(
            program_file(WORKLOADS / self.language, self.name, self.language), sdk, {"N": str(size)}
        )


SIZES = {
    "empty": 0,
    "flat": 1000,
    "graph": 1000,
    "deployments": 500,
    "crds": 10,
    "aws": 495,
    "stack_outputs": 100,
}
LARGE = [Workload(language, *each) for language in ("python", "node") for each in SIZES.items()]


def _compare(run: Run, workload: Workload) -> Row:
    # Unmeasured, to fill the file cache and Python's bytecode cache.
    workload.run("ferrule", workload.size // 10)
    if workload.language == "python":
        workload.run("official", 3)
    monitors = {}

    def once(sdk: str) -> Usage:
        usage, monitors[sdk] = workload.run(sdk, workload.size)
        return usage

    official, ours = run.take_turns({sdk: partial(once, sdk) for sdk in ("official", "ferrule")}).values()
    assert_same_requests(monitors["official"], monitors["ferrule"], workload.language)
    return {
        "Workload": workload.title,
        "Size": f"{workload.size:,}" if workload.size else "",
        "CPU, s": f"{official.cpu:.2f} → {ours.cpu:.2f}",
        "Less CPU": run.ratio(f"process, {workload.title}", official.cpu / ours.cpu),
        "Memory, MB": f"{official.memory:.0f} → {ours.memory:.0f}",
    }


def workloads(run: Run) -> Iterator[Row]:
    """The program's process, under the official SDK and then under Ferrule."""
    return (_compare(run, workload) for workload in run.select(LARGE))


def growth(run: Run) -> Iterator[Row]:
    """Ferrule's process at each workload's size and at ten times that, or at 100,000 resources."""
    for workload in run.select([*(it for it in LARGE if it.size), Workload("python", "paths", 4000)]):
        sizes = (workload.size, 100_000 if workload.name == "flat" else workload.size * 10)
        small = median(workload.run("ferrule", sizes[0])[0] for _ in range(run.runs))
        large = workload.run("ferrule", sizes[1])[0]
        run.ratio(f"small against large, {workload.title}", small.cpu / large.cpu)
        yield {
            "Workload": workload.title,
            "Size": "{:,} → {:,}".format(*sizes),
            "CPU, s": f"{small.cpu:.2f} → {large.cpu:.2f}",
            "Memory, MB": f"{small.memory:.0f} → {large.memory:.0f}",
        }


def startup(_: Run) -> Iterator[Row]:
    """What the wheel's .pth file costs a Python process that has nothing to do with Pulumi."""
    (hook,) = (file.locate() for file in importlib.metadata.files("ferrule") if file.suffix == ".pth")
    probe = (
        "import site, sys, time; start = time.perf_counter(); "
        "site.addpackage(sys.argv[1], sys.argv[2], set()); print(time.perf_counter() - start)"
    )
    argv = [sys.executable, "-S", "-c", probe, hook.parent, hook.name]
    seconds = statistics.median(float(subprocess.check_output(argv)) for _ in range(31))
    yield {"File": f"`{hook.name}`", "Added to each start, ms": f"{seconds * 1000:.2f}"}
