"""Prints the benchmark's tables, and writes them and the chart into the manual."""

import importlib.metadata
import json
import os
import platform
import re
import subprocess
from pathlib import Path

from support.tools import TESTS

PAGE = TESTS.parent / "sdk-docs/manual/performance.md"
CHART = PAGE.parent / "images/performance.svg"
TITLE = "Times less CPU than the official SDK"
COLOURS = {"Python": "#2f6fb0", "Node": "#c2661a"}


def table(rows):
    """Markdown that also lines up in a terminal."""
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def machine():
    cpus = Path("/proc/cpuinfo")
    model = cpus.exists() and re.search(r"model name\s*: (.*)", cpus.read_text())
    node = subprocess.check_output(["node", "--version"], text=True).strip().removeprefix("v")
    official = json.loads((TESTS / "node_modules/@pulumi/pulumi/package.json").read_text())["version"]
    return (
        f"Measured on {os.cpu_count()} cores ({model[1] if model else platform.processor()}), "
        f"{platform.system()} {platform.machine()}, with Python {platform.python_version()} "
        f"(official SDK {importlib.metadata.version('pulumi')}) and Node {node} (official SDK {official})."
    )


def chart(rows):
    """A bar for each language and workload: official CPU divided by Ferrule's."""
    ratios = {(row["Workload"], row["Language"]): float(row["Less CPU"].rstrip("×")) for row in rows}
    workloads = list(dict.fromkeys(workload for workload, _ in ratios))
    left, top, group, bar = 110, 64, 48, 18
    scale, height = 540 / max(ratios.values()), top + group * len(workloads)
    shapes = [
        f"<title>{TITLE}</title>",
        f'<rect width="720" height="{height}" fill="#fff"/>',
        f'<text x="{left}" y="24" font-size="16" font-weight="bold">{TITLE}</text>',
    ]
    for column, (language, colour) in enumerate(COLOURS.items()):
        x = left + 90 * column
        shapes.append(f'<rect x="{x}" y="36" width="12" height="12" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 18}" y="47">{language}</text>')
    for index, workload in enumerate(workloads):
        y = top + group * index
        shapes.append(f'<text x="{left - 10}" y="{y + bar + 4}" text-anchor="end">{workload}</text>')
        for language, colour in COLOURS.items():
            ratio = ratios[workload, language]
            width = round(ratio * scale)
            shapes.append(f'<rect x="{left}" y="{y}" width="{width}" height="{bar - 2}" fill="{colour}"/>')
            shapes.append(f'<text x="{left + width + 6}" y="{y + 13}">{ratio}×</text>')
            y += bar
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="720" height="{height}" '
        f'viewBox="0 0 720 {height}" font-family="sans-serif" font-size="13" fill="#222">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])


def update_manual(tables):
    """Replaces what stands between `<!-- bench: NAME -->` and `<!-- end -->`, for each part that ran."""
    text = PAGE.read_text(encoding="utf-8")
    contents = {"machine": machine(), **{name: table(rows) for name, rows in tables.items()}}
    if "workloads" in tables:
        CHART.write_text(chart(tables["workloads"]), encoding="utf-8")
        contents["chart"] = f"![{TITLE}, for each workload and language](images/{CHART.name})"
    for name, content in contents.items():
        before, marker, rest = text.partition(f"<!-- bench: {name} -->")
        _, end, after = rest.partition("<!-- end -->")
        assert end, f"{PAGE} has no place for {name}"
        text = f"{before}{marker}\n\n{content}\n\n{end}{after}"
    PAGE.write_text(text, encoding="utf-8")
