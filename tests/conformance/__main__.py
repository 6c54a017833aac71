"""Runs the programs, and fails unless exactly those in failures.json fail."""

import argparse
import fnmatch
import shutil
import sys
import tempfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from support.tools import use_current_node

from .failures import listed_failures, surprise
from .languages import LANGUAGES
from .suite import Suite

SDKS = ("ferrule", "official")
_LONGEST_LINE = 400


def arguments():
    parser = argparse.ArgumentParser(
        prog="python -m conformance", description=__doc__, fromfile_prefix_chars="@"
    )
    parser.add_argument(
        "programs", nargs="*", help="names or patterns, such as 'l2-invoke-*', or @FILE; all by default"
    )
    parser.add_argument("--sdk", choices=SDKS, help="both by default")
    parser.add_argument("--language", choices=list(LANGUAGES), help="both by default")
    parser.add_argument("--jobs", type=int, default=1, help="programs to run at a time")
    parser.add_argument(
        "--verbose", action="store_true", help="name each program, and report listed failures"
    )
    return parser.parse_args()


def select(programs, patterns):
    for pattern in patterns:
        if not fnmatch.filter(programs, pattern):
            sys.exit(f"the suite has no program {pattern}")
    return [name for name in programs if any(fnmatch.fnmatch(name, each) for each in patterns or ["*"])]


def run_all(sdk, language, options, workspace):
    """Prints each surprise and the count, and returns the number of surprises."""
    listed = listed_failures(sdk, language)
    passed, surprises = [], []

    def work(suite):
        while name := pending.popleft():
            result = suite.run(name, hangs=name in listed and listed[name].hangs)
            wrong = surprise(result, listed.get(name))
            if result.passed:
                passed.append(name)
            if wrong:
                surprises.append(name)
            if wrong or options.verbose:
                verdict = f"WRONG: {wrong}" if wrong else "passed" if result.passed else "failed, as listed"
                report = [] if result.passed else result.report.splitlines()
                lines = [f"{sdk} {language} {name}: {verdict}", *(line[:_LONGEST_LINE] for line in report)]
                print("\n    ".join(lines), flush=True)

    with ExitStack() as stack, ThreadPoolExecutor(options.jobs) as pool:
        folders = (workspace / f"{sdk}-{language}-{job}" for job in range(options.jobs))
        suites = [stack.enter_context(Suite(sdk, language, folder)) for folder in folders]
        programs = suites[0].programs()
        if unknown := listed.keys() - set(programs):
            sys.exit(f"failures.json lists what the suite doesn't have: {sorted(unknown)}")
        selected = select(programs, options.programs)
        pending = deque(selected + [None] * options.jobs)
        try:
            list(pool.map(work, suites))
        finally:
            pending.extendleft([None] * options.jobs)

    print(f"{sdk} {language}: {len(passed)} of {len(selected)} passed", flush=True)
    if surprises:
        again = f"--sdk {sdk} --language {language} {' '.join(sorted(surprises))}"
        print(f'    to run again: make conformance CONFORMANCE="{again}"', flush=True)
    return len(surprises)


def main():
    options = arguments()
    use_current_node()
    workspace = Path(tempfile.mkdtemp(prefix="ferrule-conformance-")).resolve()
    surprises = sum(
        run_all(sdk, language, options, workspace)
        for sdk in ([options.sdk] if options.sdk else SDKS)
        for language in ([options.language] if options.language else LANGUAGES)
    )
    if surprises:
        sys.exit(f"{surprises} wrong. The generated programs are in {workspace}/*/tests/projects")
    shutil.rmtree(workspace)


main()
