"""Runs `ferrule preview` on the real CLI, under Ferrule's language host or the stock one.

A stock host on PATH is the reference. Without one, Python has that of the tests' engine, and Node has none.
"""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import Stack
from support.launch import Command, finish
from support.stock_hosts import ON_PATH, use_stock_hosts
from support.tools import TESTS

PROGRAMS = Path(__file__).parent / "programs"
COMMANDS = {
    "python": [Path(sys.executable).with_name("ferrule")],
    "node": ["node", TESTS / "node_modules/.bin/ferrule"],
}
STOCK = {"FERRULE_LANGUAGE_HOST": "off"}


@dataclass
class Preview:
    code: int
    output: str
    #: The engine's log of its gRPC calls.
    calls: list
    #: What the program saw, if it ran.
    seen: dict | None

    def answers(self, method):
        return [
            it["response"] for it in self.calls if it["method"].endswith(f"/{method}") and "response" in it
        ]

    @property
    def packages(self):
        """The packages that the host reported, in any version of the protocol."""
        answers = self.answers("GetRequiredPackages") + self.answers("GetRequiredPlugins")
        listed = [it for answer in answers for it in answer.get("packages", answer.get("plugins", []))]
        return sorted(listed, key=lambda it: (it["name"], it["version"]))

    @property
    def versions(self):
        return [f"{it['name']} {it['version']}" for it in self.packages]

    @property
    def host(self):
        """The host that started the program."""
        assert self.seen, self.output
        return "ferrule" if "/ferrule-language-host/" in self.seen["parent"] else "stock"


class Project:
    """A stack whose program, from `programs`, records how it was started."""

    def __init__(self, stack, language):
        self.stack, self.language, self.folder = stack, language, stack.project
        self.bin = stack.folder / "bin"
        #: Added to Pulumi.yaml.
        self.manifest = {}
        self.has_stock_host = language == "python" or bool(ON_PATH["node"])
        use_stock_hosts(stack)
        if not self.has_stock_host:
            self.break_stock_host()  # Ferrule's host doesn't replace a script, such as the stand-in.
        stack.use(PROGRAMS / ("record.py" if language == "python" else "record.js"))
        # From above the project, the tests' packages can be imported but aren't listed.
        (self.folder / "node_modules").rename(stack.folder / "node_modules")

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def break_stock_host(self):
        """Makes any call that goes to the stock host fail."""
        name = "pulumi-language-" + {"python": "python", "node": "nodejs"}[self.language]
        (self.bin / name).unlink(missing_ok=True)
        shutil.copy(shutil.which("false"), self.bin / name)
        shutil.copy(self.stack.engine.python_launcher, self.bin)

    def command(self, *arguments, env=None, package=None, verb="preview"):
        files = {"SEEN": self.stack.folder / "seen.json", "PULUMI_DEBUG_GRPC": self.stack.folder / "calls"}
        for file in files.values():
            file.unlink(missing_ok=True)
        variables = self.stack.command(
            env={name: str(file) for name, file in files.items()} | (env or {})
        ).env
        manifest = self.folder / "Pulumi.yaml"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | self.manifest))
        argv = [*COMMANDS[package or self.language], verb, "--stack", "dev", *arguments]
        return Command(argv, variables, self.folder)

    def finish(self, process):
        output = "".join(finish(process, timeout=120))
        seen, calls = self.stack.folder / "seen.json", self.stack.folder / "calls"
        lines = calls.read_text().splitlines() if calls.exists() else []
        seen = json.loads(seen.read_text()) if seen.exists() else None
        return Preview(process.returncode, output, list(map(json.loads, lines)), seen)

    def preview(self, *arguments, **options):
        return self.finish(self.command(*arguments, **options).start())

    def compare(self, *, with_stock=True, env=None):
        """Previews under Ferrule's host, and compares that with the stock host, if there is one."""
        ours = self.preview(env=env)
        assert (ours.code, ours.host) == (0, "ferrule"), ours.output
        if with_stock and self.has_stock_host:
            stock = self.preview(env=STOCK | (env or {}))
            assert (stock.code, stock.host) == (0, "stock"), stock.output
            assert ours.packages == stock.packages
            assert self._comparable(ours.seen) == self._comparable(stock.seen)
        return ours

    def _comparable(self, seen):
        """Without ports and the file for notes, which differ between runs, and the order of flags."""
        *words, entry = seen["args"]
        words = [word for word in words if word != "--dry-run"]
        flags = dict(zip(words[::2], words[1::2], strict=True))
        for flag in ("--monitor", "--engine"):
            flags[flag] = flags[flag].rpartition(":")[0]
        flags.pop("--sync", None)
        if not ON_PATH[self.language]:
            flags.pop("--root_directory", None)  # The host of 3.125 doesn't pass it.
        volatile = {*STOCK, "PULUMI_LOG_OTLP_ENDPOINT"}
        volatile |= {f"PULUMI_NODEJS_{name}" for name in ("MONITOR", "ENGINE", "SYNC")}
        env = {name: value for name, value in seen["env"].items() if name not in volatile}
        env |= {name: json.loads(env[name]) for name in env if name.startswith("PULUMI_CONFIG_SECRET")}
        env["PULUMI_CONFIG"] = json.loads(env.get("PULUMI_CONFIG", "null"))
        env["FERRULE_COMMAND"] = json.loads(env["FERRULE_COMMAND"]) | {"notes": None}
        return seen | {"args": (flags, entry, "--dry-run" in seen["args"]), "env": env, "parent": None}


@pytest.fixture
def project_in(current_engine, tmp_path):
    with Stack(current_engine, tmp_path) as stack:
        yield lambda language: Project(stack, language)


@pytest.fixture
def project(project_in, language):
    return project_in(language)
