"""Prints the benchmark's tables, and writes them into the manual and the README."""

import importlib.metadata
import os
import platform
import re
import subprocess
import textwrap
from pathlib import Path

from support.stock_hosts import ON_PATH
from support.tools import CURRENT_VERSION, OLD_VERSION, TESTS

from .projects import node_packages
from .run import Row, Run

PAGE = TESTS.parent / "sdk-docs/manual/performance.md"
README = TESTS.parent / "README.md"


def table(rows: list[Row]) -> str:
    """Markdown that also lines up in a terminal."""
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _hosts() -> str:
    python = "the stock one on `PATH`" if ON_PATH["python"] else f"the stock one of Pulumi {OLD_VERSION}"
    node = "the stock one on `PATH`"
    if not ON_PATH["node"]:
        node = "the tests' stand-in, which costs nothing and also serves `ferrule preview`"
    return f"Python's language host is {python}, and Node's is {node}."


def method(run: Run) -> str:
    cpus = Path("/proc/cpuinfo")
    model = cpus.exists() and re.search(r"model name\s*: (.*)", cpus.read_text())
    node = subprocess.check_output(["node", "--version"], text=True).strip().removeprefix("v")
    text = (
        f"Measured in one run on {os.cpu_count()} cores ({model[1] if model else platform.processor()}), "
        f"{platform.system()} {platform.machine()}, with Pulumi {CURRENT_VERSION}, "
        f"Python {platform.python_version()} (official SDK {importlib.metadata.version('pulumi')}) and "
        f"Node {node} (official SDK {node_packages('5.9')['@pulumi/pulumi']}). {_hosts()} "
        f"Runs in each median: {run.runs} for Ferrule, and {run.official_runs} for the official SDKs."
    )
    return textwrap.fill(text, 120)


def headline(tables: dict[str, list[Row]]) -> str:
    """For each program that both SDKs run, the official preview's CPU time and the gain of each command."""
    gain = re.compile(r"(?<=\*\*).*(?=\*\*)")
    updates = {row["Program"]: gain.search(row["`ferrule up`"])[0] for row in tables["up"]}
    rows = [
        {
            "Times less CPU after an edit": f"{row['Program']}, {row['Resources']} resources",
            **{heading: found[0] for heading, text in row.items() if (found := gain.search(text))},
            "`ferrule up`": updates.get(row["Program"], ""),
        }
        for row in tables["preview"]
        if row["Official"] != "fails"
    ]
    return table(rows)


def _fill(file: Path, contents: dict[str, str]) -> str:
    """The file, with new text between each `<!-- bench: NAME -->` and its `<!-- end -->`."""
    text = file.read_text(encoding="utf-8")
    for name, content in contents.items():
        before, marker, rest = text.partition(f"<!-- bench: {name} -->")
        _, end, after = rest.partition("<!-- end -->")
        if not end:
            raise SystemExit(f"{file} has no `<!-- bench: {name} -->` with an `<!-- end -->`")
        text = f"{before}{marker}\n\n{content}\n\n{end}{after}"
    return text


def check_places(parts: list[str]) -> None:
    """Fails now, and not after the measurements, if a table has no place."""
    _fill(PAGE, dict.fromkeys(["method", *parts], ""))
    _fill(README, {"headline": ""})


def publish(run: Run, tables: dict[str, list[Row]]) -> None:
    contents = {"method": method(run), **{name: table(rows) for name, rows in tables.items()}}
    PAGE.write_text(_fill(PAGE, contents), encoding="utf-8")
    README.write_text(_fill(README, {"headline": f"{headline(tables)}\n\n{method(run)}"}), encoding="utf-8")
