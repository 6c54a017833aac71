"""A platform's own Python and Node, with Ferrule installed from the packages as a user would install it."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from support import Monitor, Run
from support.launch import Settings, command, environment, language_of

PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr


@dataclass
class Machine:
    """This one, unless it is given other interpreters."""

    python: Path = Path(sys.executable)
    node: Path = Path(shutil.which("node"))
    #: What starts one of its executables.
    emulator: tuple = ()
    env: dict = field(default_factory=dict)
    is_windows: bool = os.name == "nt"
    #: What `programs/identity.*` must print, where that is known beforehand.
    identity: str | None = None

    @property
    def is_wine(self):
        return self.is_windows and os.name != "nt"

    def spell(self, word):
        """An argument or a path, as the machine's programs would be given it."""
        word = str(word)
        return "Z:" + word.replace("/", "\\") if self.is_wine and word.startswith("/") else word

    def path_with(self, folder):
        """The variable with which executables are looked for in `folder` first."""
        name, separator = ("WINEPATH", ";") if self.is_wine else ("PATH", os.pathsep)
        return {name: self.spell(folder) + separator + (os.environ | self.env)[name]}

    def install(self, folder, packages):
        """Makes a virtual environment, where pip picks the wheel. The tests' pure packages show through."""
        self.check(self.python, "-m", "venv", "--without-pip", folder)
        self.python = folder / ("Scripts/python.exe" if self.is_windows else "bin/python")
        (site,) = folder.rglob("site-packages")
        shared = sysconfig.get_path("purelib")
        (site / "tests.pth").write_text(self.spell(shared))
        options = ["--no-index", "--ignore-installed", "--no-compile", "--find-links", packages]
        self.check(self.python, "-m", "pip", "--isolated", "install", *options, "ferrule")

    def interpreter(self, language):
        return self.python if language == "python" else self.node

    def ferrule(self, language, modules):
        """The command of one package."""
        if language == "python":
            return [self.python.with_name("ferrule.exe" if self.is_windows else "ferrule")]
        return [self.node, modules / "ferrule/bindings-node/lib/bin.js"]

    def run(self, *argv, cwd=None, env=None, during=None):
        """`during` is called with a function that interrupts the process, as a terminal would."""
        is_group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if os.name == "nt" else {}
        with ExitStack() as files:
            # Under Wine, Node can't use this machine's pipes, and Python can't use its files.
            uses_files = self.is_wine and argv[0] == self.node
            streams = [
                files.enter_context(tempfile.TemporaryFile()) if uses_files else subprocess.PIPE
                for _ in range(3)
            ]
            process = subprocess.Popen(
                [*self.emulator, *map(self.spell, argv)],
                cwd=cwd,
                env=environment("ferrule") | self.env | (env or {}),
                **dict(zip(("stdin", "stdout", "stderr"), streams, strict=True)),
                start_new_session=True,
                **is_group,
            )
            try:
                if during:
                    during(lambda: _signal(process, "CTRL_BREAK_EVENT", "SIGINT"))
                printed = process.communicate(timeout=PATIENCE_SECONDS)
            except BaseException:
                _signal(process, "SIGTERM", "SIGKILL")
                raise
            if uses_files:
                printed = [(stream.seek(0), stream.read())[1] for stream in streams[1:]]
        return Result(process.returncode, *(it.decode(errors="replace") for it in printed))

    def check(self, *argv, **options):
        result = self.run(*argv, **options)
        assert result.code == 0, result.output
        return result.stdout

    def launch(self, program, *, monitor=None, env=None, during=None, **settings):
        """Runs a program as its language host would."""
        with monitor or Monitor() as monitor:
            monitor.settings = Settings(**settings)
            start = command(program, "ferrule", monitor.address, monitor.settings)
            own = {name: value for name, value in start.env.items() if name.startswith("PULUMI_")}
            argv = [self.interpreter(language_of(program)), *start.argv[1:]]
            result = self.run(*argv, cwd=start.cwd, env=own | (env or {}), during=during)
        return Run(result.code, result.stdout, result.stderr, monitor)


def _signal(process, on_windows, elsewhere):
    if os.name == "nt":
        process.send_signal(getattr(signal, on_windows))
    else:
        os.killpg(process.pid, getattr(signal, elsewhere))
