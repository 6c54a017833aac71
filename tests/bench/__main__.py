"""Measures Ferrule beside the official SDKs. Fails on different requests, or on a regression."""

import argparse
import sys
import time

from support.tools import use_current_node

from . import commands, process, report, state
from .run import Run

#: A part takes the `Run`, and yields the rows of one table. Its docstring is the table's caption, and
#: sdk-docs/manual/performance.md has a `<!-- bench: NAME -->` for it.
PARTS = {
    "preview": commands.preview,
    "up": commands.up,
    "workloads": process.workloads,
    "growth": process.growth,
    "startup": process.startup,
    "state": state.state,
    "resolving": state.resolving,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH=", description=__doc__)
    parser.add_argument("--part", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--only", nargs="+", default=[], metavar="WORD", help="rows whose name holds a word")
    parser.add_argument("--runs", type=int, default=5, help="runs under Ferrule, of which the median counts")
    parser.add_argument("--official-runs", type=int, default=3, help="the same for the official SDKs")
    parser.add_argument("--update", action="store_true", help="rewrite the manual, README and baseline")
    options = parser.parse_args()
    if min(options.runs, options.official_runs) < 1:
        parser.error("each SDK needs at least one run")
    if options.update and (options.only or set(options.part) != set(PARTS)):
        parser.error("--update takes every part and row, so that all figures are from one run")
    return options


def main() -> None:
    options = parse_arguments()
    use_current_node()
    if options.update:
        report.check_places(options.part)
    run, tables = Run(options.runs, options.official_runs, options.only), {}
    print(report.method(run), flush=True)
    for name in options.part:
        start = time.monotonic()
        for row in PARTS[name](run):
            tables.setdefault(name, []).append(row)
            print(f"{name}, at {time.monotonic() - start:.0f} s:", *row.values(), sep="  ", file=sys.stderr)
        if name in tables:
            print(f"\n{PARTS[name].__doc__}\n\n{report.table(tables[name])}\n", flush=True)
    regressions = run.regressions()
    if options.update:
        report.publish(run, tables)
        run.save_baseline()
    if unjudged := run.without_baseline():
        print("Not judged, for want of a baseline:", *unjudged, sep="\n  ")
    if regressions:
        sys.exit("\n  ".join(["Regressions:", *regressions]))


main()
