"""Starts programs with the command line and environment that the stock language hosts use."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from .monitor import Monitor
from .tools import TESTS, python_launcher

#: Has a `pulumi` that exports an empty state, for programs that run without an engine.
EMPTY_STACK = TESTS / "support" / "empty-stack"
NODE_ARGS = {"ferrule": "--require ferrule/register", "official": ""}
# Users have bytecode. Without it each run would spend seconds on compiling a provider package.
_NOT_INHERITED = ("PULUMI_", "FERRULE", "PYTHONDONTWRITEBYTECODE")

# A shell's background job ignores these, and programs would inherit that. A handler isn't inherited, so with
# one that does nothing the suite goes on ignoring them while its programs start with the default handling.
for _number in signal.Signals:
    if (
        _number.name in ("SIGINT", "SIGQUIT", "SIGHUP", "SIGTERM")
        and signal.getsignal(_number) is signal.SIG_IGN
    ):
        signal.signal(_number, lambda *_: None)


@dataclass(frozen=True)
class Settings:
    """What the engine tells a language host. Config keys are written in full: `project:key`."""

    preview: bool = False
    config: dict = field(default_factory=dict)
    secret_keys: tuple = ()
    project: str = "project"
    stack: str = "dev"
    organization: str = "organization"
    parallel: int = 32
    #: The folder of Pulumi.yaml, where it needs saying.
    root: Path | None = None


@dataclass(frozen=True)
class Command:
    argv: list
    env: dict
    cwd: Path

    def start(self, **options):
        """Starts the command in a process group of its own, with its output piped."""
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace"}
        return subprocess.Popen(
            self.argv,
            env=self.env,
            cwd=self.cwd,
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL, **piped, **options},
        )


@dataclass(frozen=True)
class Run:
    code: int
    stdout: str
    stderr: str
    monitor: Monitor

    @property
    def output(self):
        """Everything that a user would see: both streams, and the log above debug level."""
        logs = [log.message for log in self.monitor.logs if log.severity != "debug"]
        return "\n".join([self.stdout, self.stderr, *logs])

    @property
    def sdks(self):
        """The SDKs that called the monitor, by their user agents."""
        return {"ferrule" if "ferrule/" in agent else "official" for agent in self.monitor.user_agents}


def write_program(folder, files):
    """Writes `files` (text by name) into `folder`, where Node then finds the tests' packages."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    modules = folder / "node_modules"
    if not os.path.lexists(modules):
        modules.symlink_to(TESTS / "node_modules")
    return folder


def entry_point(file):
    """The name under which a source file is a project's program."""
    return "__main__.py" if file.suffix == ".py" else f"index{file.suffix}"


def program_file(folder, name, language):
    """The program `name` in `folder`, in one language."""
    suffixes = {"python": (".py",), "node": (".js", ".ts")}[language]
    (file,) = (path for path in folder.glob(f"{name}.*") if path.suffix in suffixes)
    return file


def line_of(file, text):
    """The number of the only line of `file` that holds `text`."""
    lines = file.read_text(encoding="utf-8").splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number


def environment(sdk):
    """This process's environment without the user's Pulumi settings, switched to `sdk`."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
    return inherited | {"ferrule": {}, "official": {"FERRULE": "off"}}[sdk]


def language_of(program):
    return "python" if program.suffix == ".py" or (program / "__main__.py").exists() else "node"


def command(program, sdk, monitor, settings, *, env=None, options=None):
    """The command for a program file or folder. `options` is `runtime.options` of Pulumi.yaml."""
    program = Path(program).absolute()
    folder, entry = (program, ".") if program.is_dir() else (program.parent, program.name)
    variables = environment(sdk) | {"PATH": f"{EMPTY_STACK}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    if language_of(program) == "python":
        return python_command(folder, entry, monitor, monitor, settings, variables, python_launcher(sdk))
    options = {"nodeargs": NODE_ARGS[sdk], **(options or {})}
    return node_command(folder, entry, monitor, monitor, settings, variables, options)


def python_command(folder, entry, monitor, engine, settings, variables, launcher=None):
    flags = {
        "monitor": monitor,
        "engine": engine,
        "project": settings.project,
        "stack": settings.stack,
        "pwd": folder,
        "dry_run": json.dumps(settings.preview),
        "parallel": settings.parallel,
        "organization": settings.organization,
    }
    if settings.root:
        flags["root_directory"] = settings.root
    argv = [sys.executable, str(launcher or python_launcher()), *_flags(flags), entry]
    return Command(argv, variables | _config(settings.config, settings.secret_keys), folder)


def node_command(folder, entry, monitor, engine, settings, variables, options):
    launchers = (up / "node_modules/@pulumi/pulumi/cmd/run/index.js" for up in (folder, *folder.parents))
    launcher = next((path.resolve() for path in launchers if path.exists()), None)
    assert launcher, f"@pulumi/pulumi can't be resolved from {folder}: run `make node`"
    flags = {
        "monitor": monitor,
        "engine": engine,
        "sync": folder,
        "organization": settings.organization,
        "project": settings.project,
        "root-directory": settings.root or folder,
        "stack": settings.stack,
        "pwd": folder,
    }
    argv = ["node", *options.get("nodeargs", "").split(), str(launcher), *_flags(flags)]
    argv += ["--dry-run"] * settings.preview + ["--parallel", str(settings.parallel), entry]

    # This host spells `namespace:key` as `namespace:config:key`.
    config = {key.replace(":", ":config:", 1): value for key, value in settings.config.items()}
    variables = variables | _config(config, settings.secret_keys)
    if options.get("typescript", True):
        variables["PULUMI_NODEJS_TYPESCRIPT"] = "true"
    if "tsconfig" in options:
        variables["PULUMI_NODEJS_TSCONFIG_PATH"] = options["tsconfig"]
    return Command(argv, variables, folder)


def _flags(flags):
    return [word for name, value in flags.items() for word in (f"--{name}", str(value))]


def _config(config, secret_keys):
    return {"PULUMI_CONFIG": json.dumps(config), "PULUMI_CONFIG_SECRET_KEYS": json.dumps(list(secret_keys))}


def finish(process, timeout):
    """Waits for a started `Command` and returns its output. One that hangs is ended and fails the test."""
    try:
        return process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise AssertionError(f"still running after {timeout} s: {process.communicate()}") from None
    except BaseException:
        os.killpg(process.pid, signal.SIGKILL)
        raise


def launch(
    program, sdk="ferrule", *, monitor=None, env=None, options=None, during=None, timeout=180, **settings
):
    """Runs a program file or folder to its end under `sdk`, which is `ferrule` or `official`.

    Other keywords are `Settings`. `during` is called with the process once it has started.
    """
    with monitor or Monitor() as monitor:
        monitor.settings = Settings(**settings)
        process = command(program, sdk, monitor.address, monitor.settings, env=env, options=options).start()
        try:
            if during:
                during(process)
        finally:
            stdout, stderr = finish(process, timeout)
    return Run(process.returncode, stdout, stderr, monitor)
