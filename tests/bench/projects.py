"""The projects on which whole commands are measured, installed as their users would install them."""

import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from support import Engine, Stack, assert_same_requests
from support.compilers import PINS
from support.stock_hosts import use_stock_hosts
from support.tools import CACHE, TESTS, cached
from support.users_tools import tool

from .measure import WORKLOADS, Usage, measure, measure_command

_LOCKED = json.loads((TESTS / "package-lock.json").read_text(encoding="utf-8"))["packages"]
_COMPILERS = json.loads((PINS / "package.json").read_text(encoding="utf-8"))["dependencies"]
_OPTIONS = {"strict": True, "skipLibCheck": True, "module": "nodenext", "moduleResolution": "nodenext"}


def _locked(*names: str) -> dict[str, str]:
    return {name: _LOCKED[f"node_modules/{name}"]["version"] for name in names}


def node_packages(typescript: str) -> dict[str, str]:
    """The dependencies of a project with TypeScript `5.9`, `6` or `7`, at the versions that the tests pin."""
    packages = _locked("@pulumi/aws", "@pulumi/pulumi", "@types/node", "typescript")
    if typescript != "5.9":
        packages["typescript"] = _COMPILERS[f"typescript-{typescript}"].rpartition("@")[2]
    return packages | ({} if typescript == "7" else {"ts-node": _COMPILERS["ts-node"]})


def npm_project(typescript: str) -> dict[str, object]:
    return {
        "project/package.json": {"dependencies": node_packages(typescript)},
        "project/tsconfig.json": {"compilerOptions": _OPTIONS},
    }


WORKSPACE = {
    "pnpm-workspace.yaml": {"packages": ["project", "packages/*"]},
    "project/package.json": {"dependencies": node_packages("5.9") | {"@shop/platform": "workspace:*"}},
    "project/tsconfig.json": {"compilerOptions": _OPTIONS},
    "packages/platform/package.json": {
        "name": "@shop/platform",
        "main": "index.ts",
        "dependencies": _locked("@pulumi/aws", "@pulumi/pulumi"),
        "devDependencies": _locked("typescript"),
    },
}


@dataclass(frozen=True)
class Project:
    title: str
    #: The program, under `workloads`.
    source: str
    #: Some text of one resource, and what an edit puts there, with `{}` for a new number.
    edit: tuple[str, str]
    #: For Node, the JSON files from which its packages are installed.
    manifests: dict[str, object] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    runs_on_official: bool = True
    #: Whether the SDKs' caches survive from one run to the next. In CI they often don't.
    keeps_caches: bool = True
    #: How many further TypeScript files the program imports, each with a component.
    modules: int = 0

    @property
    def language(self) -> str:
        return "node" if self.manifests else "python"


def _installed(manifests: dict[str, object]) -> Path:
    digest = hashlib.sha256(json.dumps(manifests).encode()).hexdigest()[:12]
    with cached(f"bench-{digest}") as (folder, missing):
        if missing:
            for name, content in manifests.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(json.dumps(content), encoding="utf-8")
            if "pnpm-workspace.yaml" in manifests:
                install, where = ["node", tool("pnpm"), "install"], folder
            else:
                install, where = ["npm", "install", "--legacy-peer-deps", "--no-audit"], folder / "project"
            subprocess.run([*install, "--ignore-scripts", "--silent"], cwd=where, check=True)
    return folder


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


class Deployed:
    """A project on a deployed stack, with a provider that only echoes."""

    def __init__(self, project: Project, stack: Stack) -> None:
        self.project, self.stack, self._edits = project, stack, 0
        source = WORKLOADS / project.source
        self._text = source.read_text(encoding="utf-8")
        self._entry = "__main__.py" if project.language == "python" else f"index{source.suffix}"
        self._ferrule = [Path(sys.executable).with_name("ferrule")]
        assert self._text.count(project.edit[0]) == 1
        use_stock_hosts(stack)
        if project.manifests:
            # Links in place of copies, since the packages are large.
            links = {"symlinks": True, "dirs_exist_ok": True, "copy_function": os.link}
            shutil.copytree(_installed(project.manifests), stack.folder, **links)
            own = shutil.copytree(TESTS / "node_modules/ferrule", stack.project / "node_modules/ferrule")
            self._ferrule = ["node", own / "bindings-node/lib/bin.js"]
        if source.parent.name == "project":
            shutil.copytree(source.parent.parent, stack.folder, dirs_exist_ok=True)
        component = (WORKLOADS / "typescript/component.ts").read_text(encoding="utf-8")
        for number in range(project.modules):
            stack.write({f"part{number}.ts": component.replace("Part", f"Part{number}")})
            self._text += f'import "./part{number}";\n'
        stack.write({self._entry: self._text})
        stack.env = dict(project.env)
        self._empty_caches()

        # These runs also fill the caches. The part `workloads` compares `flat` at its full size.
        small = stack.env | {"N": "20"}
        _, ours = measure(stack.project, "ferrule", small)
        if project.runs_on_official:
            assert_same_requests(measure(stack.project, "official", small)[1], ours, project.language)
        self.resources = len(stack.up(env={"PULUMI_SKIP_CHECKPOINTS": "true"}).calls)

    def _empty_caches(self) -> None:
        """The official Node SDK keeps its cache in the temporary folder."""
        for name in ("FERRULE_CACHE_DIR", "TMPDIR"):
            self.stack.env[name] = tempfile.mkdtemp(dir=self.stack.folder)

    def edit(self) -> None:
        """The size changes too, since Python misses an edit of the same size within the same second."""
        self._edits += 1
        old, new = self.project.edit
        self.stack.write(
            {self._entry: self._text.replace(old, new.format(100 + self._edits)) + "\n" * self._edits}
        )
        if not self.project.keeps_caches:
            self._empty_caches()

    def after_edit(self, line: str, sdk: str = "ferrule") -> Usage:
        self.edit()
        return self.measure(line, sdk)

    def measure(self, line: str, sdk: str = "ferrule") -> Usage:
        """Measures a command such as `pulumi preview` or `ferrule up --yes`."""
        name, *arguments = *line.split(), "--stack", "dev"
        command = self.stack.command(*arguments, sdk=sdk)
        if name == "ferrule":
            command = replace(command, argv=[*self._ferrule, *arguments])
        # The stand-in for the Node host starts the program from this process, so all its children count.
        before = _children_cpu()
        return measure_command(command)._replace(cpu=_children_cpu() - before)


@contextmanager
def deployed(project: Project) -> Iterator[Deployed]:
    engine = Engine.current()
    with (
        tempfile.TemporaryDirectory(dir=CACHE, prefix="bench-run-") as scratch,
        Stack(engine, Path(scratch), packages=["aws", "bench"]) as stack,
    ):
        yield Deployed(project, stack)
