"""Drives the real Pulumi CLI, offline, on a stack of its own."""

import json
import os
import shlex
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .host import Host
from .launch import NODE_ARGS, Command, entry_point, environment, finish, write_program
from .monitor import STACK_TYPE
from .provider import Provider
from .tools import TESTS

#: By CLI, the files that `stack init` wrote. Copying them saves a run of the CLI for each later stack.
_INITIALISED = {}


def _is_users(type_):
    return type_ != STACK_TYPE and not type_.startswith("pulumi:providers:")


def _name(urn):
    return urn.split("::", 3)[3]


@dataclass(frozen=True)
class Outcome:
    """One run of the CLI."""

    code: int
    #: What the CLI and the program printed.
    output: str
    events: list
    #: What the provider was asked to do.
    calls: list

    @property
    def steps(self):
        """`(op, resource name)` in the order in which steps started, without the stack and providers."""
        steps = (e["resourcePreEvent"]["metadata"] for e in self.events if "resourcePreEvent" in e)
        return [(step["op"], _name(step["urn"])) for step in steps if _is_users(step["type"])]

    @property
    def ops(self):
        """The steps of each resource, by name."""
        return {name: [op for op, other in self.steps if other == name] for _, name in self.steps}

    def messages(self, severity):
        """Diagnostics of one severity: `info`, `warning` or `error`."""
        diagnostics = (e["diagnosticEvent"] for e in self.events if "diagnosticEvent" in e)
        return [d["message"] for d in diagnostics if d["severity"] == severity]

    @property
    def warnings(self):
        """Ferrule's warnings."""
        return [message for message in self.messages("warning") if "ferrule:" in message]


class Stack:
    """The stack `dev` of the project `project`, with its state in `folder`.

    `provider` answers for each of `packages`. `plugins` are folders with further plugins.
    """

    def __init__(self, engine, folder, *, sdk="ferrule", packages=("lab",), plugins=()):
        self.manifest = {}  # More keys for Pulumi.yaml.
        self.engine, self.folder, self.project = engine, folder, folder / "project"
        self.sdk = sdk
        self.provider = Provider()
        self._host = Host(folder / "engine-address")
        self._packages, self._plugins = packages, plugins
        self._runtime = "nodejs"
        #: Added to the environment of the CLI and the program.
        self.env = {}
        #: Added to `runtime.options` in Pulumi.yaml.
        self.options = {}

    def __enter__(self):
        with ExitStack() as servers:
            servers.enter_context(self.provider)
            servers.enter_context(self._host)
            for name in ("bin", "project", "state", "home"):
                (self.folder / name).mkdir(parents=True)
            for package in self._packages:
                self._plugin(f"pulumi-resource-{package}", self.provider.port)
            (self.folder / "bin" / "pulumi").symlink_to(self.engine.cli)
            engine_file = shlex.quote(str(self._host.engine_file))
            remember = f'for last; do :; done; printf %s "$last" > {engine_file}; env -0 > {engine_file}.env'
            self._plugin("pulumi-language-nodejs", self._host.port, remember)
            launcher = TESTS / "node_modules/@pulumi/pulumi/cmd/dynamic-provider"
            self._script("pulumi-resource-pulumi-nodejs", f'exec node {shlex.quote(str(launcher))} "$@"')
            self._initialise()
            self._servers = servers.pop_all()
        return self

    def __exit__(self, *_):
        self._servers.close()

    def _plugin(self, name, port, first=""):
        """A plugin that names the port of a server in this process, so that it starts at once."""
        self._script(name, f"{first}\necho {port}\nexec sleep 900")

    def _script(self, name, text):
        path = self.folder / "bin" / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def _initialise(self):
        if self.engine.cli not in _INITIALISED:
            self.cli("stack", "init", "dev")
            files = [*(self.folder / "state").rglob("*"), self.project / "Pulumi.dev.yaml"]
            written = {path.relative_to(self.folder): path.read_bytes() for path in files if path.is_file()}
            _INITIALISED[self.engine.cli] = written
        for name, content in _INITIALISED[self.engine.cli].items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)

    def write(self, files):
        """Sets the program: text by file name, with `__main__.py`, `index.js` or `index.ts`."""
        self._runtime = "python" if "__main__.py" in files else "nodejs"
        self._host.inline = None
        write_program(self.project, files)

    def use(self, file):
        """Sets the program to a copy of one source file."""
        self.write({entry_point(file): file.read_text(encoding="utf-8")})

    def inline(self, program):
        """Sets the program to a function that is given an `rpc.Client` of the engine's monitor."""
        self._runtime, self._host.inline = "nodejs", program

    def configure(self, key, value, *, secret=False):
        self.cli("config", "set", "--stack", "dev", "--secret" if secret else "--plaintext", key, value)

    def up(self, *flags, **options):
        """`pulumi up`, with the keywords of `run`."""
        return self.run("up", "--yes", "--skip-preview", *flags, **options)

    def preview(self, *flags, **options):
        return self.run("preview", *flags, **options)

    def run(self, *arguments, sdk=None, env=None, fault=None, check=True):
        """Runs a CLI command that has steps. With `check`, it must succeed. `fault` breaks a monitor call."""
        log = self.folder / "events.jsonl"
        log.write_text("")
        first_call = len(self.provider.calls)
        self._host.output, self._host.fault = "", fault
        process = self.command(*arguments, "--stack", "dev", "--event-log", log, sdk=sdk, env=env).start()
        output = "".join(finish(process, timeout=300)) + self._host.output
        assert process.returncode == 0 or not check, output
        events = [json.loads(line) for line in log.read_bytes().splitlines()]
        return Outcome(process.returncode, output, events, self.provider.calls[first_call:])

    def ferrule(self, verb, *arguments, env=None, **options):
        """Starts a verb of the `ferrule` command on this stack. `options` are those of `subprocess.Popen`."""
        self._host.output, self._host.fault = "", None
        argv = [Path(sys.executable).with_name("ferrule"), verb, "--stack", "dev", *arguments]
        return Command(argv, self.command(env=env).env, self.project).start(**options)

    def export(self, *, show_secrets=True):
        """The document that `pulumi stack export` prints."""
        return json.loads(self.cli("stack", "export", "--stack", "dev", *["--show-secrets"] * show_secrets))

    def resources(self, *, show_secrets=True):
        """The state of each resource by name, without the stack and providers."""
        resources = self.export(show_secrets=show_secrets)["deployment"].get("resources", [])
        return {_name(r["urn"]): r for r in resources if _is_users(r["type"])}

    def outputs(self):
        return json.loads(self.cli("stack", "output", "--stack", "dev", "--json", "--show-secrets"))

    def cli(self, *arguments):
        """Runs a CLI command that must succeed, and returns what it printed."""
        process = self.command(*arguments).start()
        stdout, stderr = finish(process, timeout=120)
        assert process.returncode == 0, stdout + stderr
        return stdout

    def command(self, *arguments, sdk=None, env=None):
        """Switches the project to `sdk` and returns the CLI's command."""
        sdk = sdk or self.sdk
        runtime = {"name": "nodejs" if self._host.fault else self._runtime}
        if self._runtime == "nodejs" and NODE_ARGS[sdk]:
            runtime["options"] = {"nodeargs": NODE_ARGS[sdk]}
        if self.options:
            runtime["options"] = runtime.get("options", {}) | self.options
        (self.project / "Pulumi.yaml").write_text(
            json.dumps({"name": "project", "runtime": runtime} | self.manifest)
        )
        path = [self.folder / "bin", *self._plugins, self.engine.hosts, os.environ["PATH"]]
        variables = environment(sdk) | {
            "PATH": os.pathsep.join(map(str, path)),
            "PULUMI_BACKEND_URL": (self.folder / "state").as_uri(),
            "PULUMI_CONFIG_PASSPHRASE": "test",
            "PULUMI_DEBUG_COMMANDS": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PULUMI_HOME": str(self.folder / "home"),
            "PULUMI_PYTHON_CMD": sys.executable,
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            **self.env,
            **(env or {}),
        }
        argv = [self.engine.cli, "--non-interactive", "--color", "never", *arguments]
        return Command(argv, variables, self.project)
