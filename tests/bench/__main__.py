"""Measures both SDKs. Fails if a program fails, requests differ or a goal is missed."""

import argparse
import sys

from support.tools import use_current_node

from . import everyday, parts, report

PUBLISHED = ["everyday", "everyday_preview", "workloads", "scaling", "paths", "large", "startup", "preview"]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="make bench BENCH=", description=__doc__)
    languages, workloads = list(parts.PLAN), list(parts.PLAN["python"])
    parser.add_argument("--part", nargs="+", choices=[*PUBLISHED, "alone"], default=PUBLISHED)
    parser.add_argument("--language", nargs="+", choices=languages, default=languages)
    parser.add_argument("--workload", nargs="+", choices=workloads, default=workloads)
    parser.add_argument("--runs", type=int, default=9, help="runs under Ferrule, of which the median counts")
    parser.add_argument("--official-runs", type=int, default=3, help="the same for the official SDKs")
    parser.add_argument("--update", action="store_true", help="write the figures into the manual")
    options = parser.parse_args()
    if min(options.runs, options.official_runs) < 1:
        parser.error("each SDK needs at least one run")
    if options.update and (
        (options.language, options.workload) != (languages, workloads) or "alone" in options.part
    ):
        parser.error("--update takes whole published parts, for every language and workload")
    return options


def main():
    options = parse_arguments()
    options.misses = []
    use_current_node()
    tables = {}
    for name in options.part:
        part = getattr(everyday if name.startswith("everyday") else parts, name)
        print(f"measuring {name}…", file=sys.stderr, flush=True)
        if rows := list(part(options)):
            tables[name] = rows
            print(f"\n{part.__doc__}\n\n{report.table(rows)}\n", flush=True)
    if options.update:
        report.update_manual(tables)
    if options.misses:
        sys.exit("\n  ".join(["Goals missed:", *options.misses]))


main()
