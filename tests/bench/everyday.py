"""The everyday loop: run a small program, edit it, and run it again."""

import json
import resource
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from support import Engine, Stack, assert_same_requests, write_program
from support.tools import CURRENT_VERSION

from .measure import measure, measure_command, median
from .parts import WORKLOADS, compare, interleaved, judge

FIRST, EDITED, UNCHANGED = "first", "after an edit", "unchanged"
TSCONFIG = {"strict": True, "skipLibCheck": True, "module": "nodenext", "moduleResolution": "nodenext"}
NODE_PROJECT = {"package.json": "{}", "tsconfig.json": json.dumps({"compilerOptions": TSCONFIG})}


def _service(source, entry, value):
    text = (WORKLOADS / source).read_text(encoding="utf-8")
    assert "REPLICAS = 2" in text
    return {entry: text.replace("REPLICAS = 2", f"REPLICAS = {value}")}


def python_service(value):
    return _service("python/service.py", "__main__.py", value)


def typescript_service(value):
    return NODE_PROJECT | _service("typescript/service.ts", "index.ts", value)


def many_files(value):
    """600 different files of 40 one-line functions. `value` is in one of them."""

    def module(file):
        factor = value if file == 300 else file
        line = "export function f{0}(x: number): number {{ return x * {1} + {2}; }}\n"
        return "".join(line.format(n, factor, file * 40 + n) for n in range(40))

    files = range(600)
    index = [
        'import * as pulumi from "@pulumi/pulumi";',
        *(f'import * as m{file} from "./m{file}";' for file in files),
        f"export const total = pulumi.output({' + '.join(f'm{file}.f0(1)' for file in files)});",
    ]
    return NODE_PROJECT | {"index.ts": "\n".join(index)} | {f"m{file}.ts": module(file) for file in files}


class Case(NamedTuple):
    title: str
    language: str
    #: The project's files, given the value that the edit changes.
    files: Callable
    #: By run, the goal for official CPU divided by Ferrule's, or None for a run that is only reported.
    goals: dict
    env: dict


SERVICES = (
    Case("Python service", "python", python_service, {EDITED: 3}, {}),
    Case("TypeScript service", "node", typescript_service, {EDITED: 6, FIRST: 3, UNCHANGED: None}, {}),
)
UNCHECKED = {"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
CASES = (*SERVICES, Case("600 unchecked files", "node", many_files, {EDITED: 4, FIRST: 1.5}, UNCHECKED))


def _empty_caches(scratch):
    """The official Node SDK keeps its cache in the temporary folder."""
    return {"FERRULE_CACHE_DIR": str(scratch / "cache"), "TMPDIR": tempfile.mkdtemp(dir=scratch)}


def _edited(case):
    """The size changes too, since Python misses an edit that keeps it and comes within the same second."""
    before = case.files(2)
    return {name: text for name, text in case.files(10).items() if text != before[name]}


def _round(case, sdk):
    """Each of the case's runs in a new project, with its usage and monitor."""
    with tempfile.TemporaryDirectory() as scratch:
        env = case.env | _empty_caches(Path(scratch))
        for run, files in ((FIRST, case.files(2)), (EDITED, _edited(case)), (UNCHANGED, {})):
            # To the official SDK, a type-checked run is the same work whether or not anything has changed.
            if run != UNCHANGED or (run in case.goals and sdk == "ferrule"):
                yield run, measure(write_program(Path(scratch, "project"), files), sdk, env)


def everyday(options):
    """Small programs on empty caches and after an edit. Both SDKs must send the same requests."""
    for case in (case for case in CASES if case.language in options.language):
        results = defaultdict(list)
        for sdk in interleaved({"official": options.official_runs, "ferrule": options.runs}):
            for run, result in _round(case, sdk):
                results[sdk, run].append(result)
        results["official", UNCHANGED] = results["official", EDITED]
        for run, goal in case.goals.items():
            pairs = [results[sdk, run] for sdk in ("official", "ferrule")]
            assert_same_requests(pairs[0][0][1], pairs[1][0][1], case.language)
            official, ours = (median([usage for usage, _ in each]) for each in pairs)
            judge(options, f"{case.title}, {run}", official, ours, goal)
            yield {
                "Program": case.title,
                "Run": run,
                "CPU goal": f"{goal}×" if goal else "",
                **compare(official, ours),
            }


def _children_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _preview(stack):
    """The stand-in for the Node host starts the program from this process, so all its children count."""
    before = _children_cpu()
    usage = measure_command(stack.command("preview", "--stack", "dev"))
    return usage._replace(cpu=_children_cpu() - before)


def everyday_preview(options):
    """A whole `pulumi preview` of each deployed service after an edit."""
    for case in (case for case in SERVICES if case.language in options.language):
        usages = []
        for sdk in ("official", "ferrule"):
            with (
                tempfile.TemporaryDirectory() as scratch,
                Stack(Engine.current(), Path(scratch), sdk=sdk, packages=["aws"]) as stack,
            ):
                stack.env = _empty_caches(Path(scratch))
                stack.write(case.files(2))
                stack.up()
                runs = []
                for value in range(options.official_runs):
                    stack.write(case.files(3 + value))
                    runs.append(_preview(stack))
                usages.append(median(runs))
        times = {key: text for key, text in compare(*usages).items() if "emory" not in key}
        host = "stock" if case.language == "python" else "the tests' stand-in"
        yield {"Program": case.title, "CLI": CURRENT_VERSION, "Language host": host, **times}
