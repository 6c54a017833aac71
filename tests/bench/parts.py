"""The parts of the benchmark. Each returns the rows of one table, as dicts from heading to text."""

import importlib.metadata
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from support import Engine, Stack, assert_same_requests, program_file
from support.tools import CURRENT_VERSION, OLD_VERSION

from .measure import measure, measure_command, median

WORKLOADS = Path(__file__).parent / "workloads"
#: Each CLI with its settings and sizes. The current one's checkpoints take quadratic time, even in a preview.
PREVIEWS = (
    (OLD_VERSION, Engine.old, {}, (1000, 5000)),
    (CURRENT_VERSION, Engine.current, {}, (1000,)),
    (f"{CURRENT_VERSION}, no checkpoints", Engine.current, {"PULUMI_SKIP_CHECKPOINTS": "true"}, (1000, 5000)),
)
TITLES = {"python": "Python", "node": "Node"}

#: By language and workload, the size and the goal for official CPU divided by Ferrule's.
PLAN = {
    "python": {
        "empty": (0, 2),
        "flat": (2000, 20),
        "graph": (1000, 30),
        "deployments": (500, 5),
        "crds": (10, 5),
        "aws": (495, 3.5),
    },
    "node": {
        "empty": (0, 8),
        "flat": (1000, 30),
        "graph": (1000, 25),
        "deployments": (500, 15),
        "crds": (10, 10),
        "aws": (495, 15),
    },
}


def _run(language, workload, size, sdk):
    return measure(program_file(WORKLOADS / language, workload, language), sdk, {"N": str(size)})


def _selected(options):
    return [
        (language, workload, *PLAN[language][workload])
        for language in options.language
        for workload in options.workload
    ]


def compare(official, ours):
    return {
        "CPU, s": f"{official.cpu:.2f} → {ours.cpu:.2f}",
        "Less CPU": f"{official.cpu / ours.cpu:.1f}×",
        "Wall, s": f"{official.wall:.2f} → {ours.wall:.2f}",
        "Less wall": f"{official.wall / ours.wall:.1f}×",
        "Memory, MB": f"{official.memory:.0f} → {ours.memory:.0f}",
        "Less memory": f"{official.memory / ours.memory:.2f}×",
    }


def judge(options, name, official, ours, goal):
    if goal and official.cpu / ours.cpu < goal:
        options.misses.append(f"{name}: {official.cpu / ours.cpu:.2f}× of {goal}×")


def interleaved(counts):
    """Each key as often as it says, spread evenly, so that the machine's slow spells reach all alike."""
    places = [((index + 0.5) / count, key) for key, count in counts.items() for index in range(count)]
    return [key for _, key in sorted(places)]


def workloads(options):
    """Each workload under both SDKs, which must send the same requests."""
    for language, workload, size, goal in _selected(options):
        # Unmeasured, to fill the file cache and Python's bytecode cache.
        _run(language, workload, size // 10, "ferrule")
        if language == "python":
            _run(language, workload, 3, "official")
        runs = {"official": [], "ferrule": []}
        for sdk in interleaved({"official": options.official_runs, "ferrule": options.runs}):
            runs[sdk].append(_run(language, workload, size, sdk))
        assert_same_requests(runs["official"][0][1], runs["ferrule"][0][1], language)
        usages = [median([usage for usage, _ in each]) for each in runs.values()]
        judge(options, f"{TITLES[language]} {workload}", *usages, goal)
        yield {
            "Language": TITLES[language],
            "Workload": workload,
            "Size": f"{size:,}" if size else "",
            "CPU goal": f"{goal}×",
            **compare(*usages),
        }


def alone(options):
    """Ferrule without the official SDK, for tuning."""
    for language, workload, size, _ in _selected(options):
        usage = median([_run(language, workload, size, "ferrule")[0] for _ in range(options.runs)])
        yield {"Language": TITLES[language], "Workload": workload, **_absolute(usage, 3)}


def _absolute(usage, digits):
    return {
        "CPU, s": f"{usage.cpu:.{digits}f}",
        "Wall, s": f"{usage.wall:.{digits}f}",
        "Memory, MB": f"{usage.memory:.0f}",
    }


def scaling(options):
    """Ferrule at ten times each size."""
    for language, workload, size, _ in _selected(options):
        if size:
            small, large = (_run(language, workload, n, "ferrule")[0] for n in (size, size * 10))
            yield {
                "Language": TITLES[language],
                "Workload": workload,
                "Size": f"{size:,} → {size * 10:,}",
                "CPU, s": f"{small.cpu:.2f} → {large.cpu:.2f}",
                "More CPU": f"{large.cpu / small.cpu:.1f}×",
                "Memory, MB": f"{small.memory:.0f} → {large.memory:.0f}",
                "More memory": f"{large.memory / small.memory:.1f}×",
            }


def paths(options):
    """The path checks, on one resource with as many ignored paths as keys."""
    if "python" not in options.language:
        return
    sizes = (4_000, 40_000)
    for label, prefix in (("all present", "key"), ("none present", "other")):
        program = WORKLOADS / "python/paths.py"
        small, large = (measure(program, "ferrule", {"N": str(n), "PREFIX": prefix})[0] for n in sizes)
        yield {
            "Paths": label,
            "Size": f"{sizes[0]:,} → {sizes[1]:,}",
            "CPU, s": f"{small.cpu:.2f} → {large.cpu:.2f}",
            "More CPU": f"{large.cpu / small.cpu:.1f}×",
        }


def large(options):
    """100,000 flat resources under Ferrule."""
    for language in options.language:
        usage, monitor = _run(language, "flat", 100_000, "ferrule")
        registered = sum(method == "RegisterResource" and request.custom for method, request in monitor.calls)
        assert registered == 100_000
        yield {"Language": TITLES[language], "Resources": f"{registered:,}", **_absolute(usage, 1)}


def startup(options):
    """What the wheel's .pth file costs a Python process that has nothing to do with Pulumi."""
    if "python" not in options.language:
        return
    (hook,) = (file.locate() for file in importlib.metadata.files("ferrule") if file.suffix == ".pth")
    probe = (
        "import site, sys, time; start = time.perf_counter(); "
        "site.addpackage(sys.argv[1], sys.argv[2], set()); print(time.perf_counter() - start)"
    )
    argv = [sys.executable, "-S", "-c", probe, hook.parent, hook.name]
    seconds = statistics.median(float(subprocess.check_output(argv)) for _ in range(31))
    yield {"File": f"`{hook.name}`", "Added to each start, ms": f"{seconds * 1000:.2f}"}


def preview(options):
    """A whole `pulumi preview` of the flat workload: engine, language host and program."""
    if "python" not in options.language:
        return
    for version, engine, settings, sizes in PREVIEWS:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Stack(engine(), Path(scratch), packages=["bench"]) as stack,
        ):
            stack.use(WORKLOADS / "python/flat.py")
            for size in sizes:
                commands = (
                    stack.command("preview", "--stack", "dev", sdk=sdk, env={"N": str(size), **settings})
                    for sdk in ("official", "ferrule")
                )
                row = compare(*map(measure_command, commands))
                times = {key: row[key] for key in row if "emory" not in key}
                yield {"CLI": version, "Resources": f"{size:,}", **times}
