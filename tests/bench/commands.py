"""The parts that measure whole commands: the CLI, the language host and the program."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from support.stock_hosts import ON_PATH
from support.tools import OLD_VERSION

from .measure import Usage
from .projects import WORKSPACE, Project, deployed, npm_project
from .run import Row, Run

#: By language, the host under which `pulumi` runs the program.
HOSTS = {
    "python": "stock" if ON_PATH["python"] else f"stock {OLD_VERSION}",
    "node": "stock" if ON_PATH["node"] else "stand-in",
}

PYTHON = Project("Python service", "python/service.py", ("retention_in_days=14", "retention_in_days={}"))
TYPESCRIPT = Project(
    "TypeScript 5.9 service", "typescript/service.ts", ("InDays: 14", "InDays: {}"), npm_project("5.9")
)
SERVICES = (PYTHON, TYPESCRIPT, replace(TYPESCRIPT, title="TypeScript 6 service", manifests=npm_project("6")))
UNCHECKED = replace(
    TYPESCRIPT, title="600 unchecked files", modules=600, env={"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
)
FLAT = {"N": "1000"}
PROJECTS = (
    *SERVICES,
    replace(TYPESCRIPT, title="TypeScript 7 service", manifests=npm_project("7"), runs_on_official=False),
    replace(TYPESCRIPT, title="TypeScript 5.9 service, empty caches", keeps_caches=False),
    UNCHECKED,
    replace(UNCHECKED, title="600 unchecked files, empty caches", keeps_caches=False),
    Project("pnpm workspace", "workspace/project/index.ts", ("Timeout: 60", "Timeout: {}"), WORKSPACE),
    Project("Python flat", "python/flat.py", ('"index": i,', '"index": i or {},'), env=FLAT),
    Project("Node flat", "node/flat.js", ("index: i,", "index: i || {},"), npm_project("5.9"), FLAT),
)


def seconds(usage: Usage | None) -> str:
    return f"{usage.cpu:.2f} ({usage.wall:.2f})" if usage else "fails"


def compare(run: Run, projects: tuple[Project, ...], official: str, ours: dict[str, str]) -> Iterator[Row]:
    """Measures the command `official` on the official SDK, and each of `ours`, by heading, on Ferrule."""
    for project in run.select(projects):
        with deployed(project) as it:
            measurements = {heading: partial(it.after_edit, line) for heading, line in ours.items()}
            if project.runs_on_official:
                measurements["official"] = partial(it.after_edit, official, "official")
            usages = run.take_turns(measurements)
        theirs = usages.get("official")
        row = {"Program": project.title, "Resources": f"{it.resources:,}", "Official": seconds(theirs)}
        for heading, line in ours.items():
            # A ratio depends on the host, so it is compared only with one under the same host.
            name = f"{line}, {project.title}, {HOSTS[project.language]} host"
            gain = f", **{run.ratio(name, theirs.cpu / usages[heading].cpu)}**" if theirs else ""
            row[heading] = seconds(usages[heading]) + gain
        yield row


def preview(run: Run) -> Iterator[Row]:
    """A preview after an edit: CPU seconds (wall seconds), and times less CPU than the official SDK."""
    ours = {"`pulumi preview` on Ferrule": "pulumi preview", "`ferrule preview`": "ferrule preview"}
    return compare(run, PROJECTS, "pulumi preview", ours)


def up(run: Run) -> Iterator[Row]:
    """A preview and an update after an edit: CPU seconds (wall seconds), and times less CPU."""
    return compare(run, SERVICES, "pulumi up --yes", {"`ferrule up`": "ferrule up --yes"})
