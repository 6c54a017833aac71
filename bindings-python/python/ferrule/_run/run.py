"""The run: all that lasts as long as one deployment, and how code finds it."""

from __future__ import annotations

import contextlib
import functools
import gc
import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar, Token
from typing import Any, Protocol, TypeAlias

from .._generated_switch import is_off
from .._native import Question, Reply, Runtime, Severity, TestRun, Values, coded
from .._values.cell import Data, with_note
from .loop import running_loop
from .scheduler import Scheduler
from .settings import Settings

Result: TypeAlias = "Reply | BaseException"

_CURRENT: ContextVar[Run | None] = ContextVar("ferrule.run", default=None)
WITHIN: ContextVar[frozenset[Any]] = ContextVar("ferrule.within", default=frozenset())
"""In an offline run, the nodes behind the values of the ``apply`` callbacks that this code runs in."""
IN_HOOK: ContextVar[bool] = ContextVar("ferrule.in_hook", default=False)
"""Whether this code is a resource hook's, or was started by one."""
# Each core holds a thread and some sockets, and only the cycle collector frees it.
_CORES_PER_COLLECTION = 32
_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)


class Host(Protocol):
    """The layer above, which knows the classes that a program sees. It also decodes for the native module."""

    def answer(self, question: Question) -> None: ...
    def node(self, id_: int) -> Any: ...
    def encode_options(self, options: dict[str, Any], hook_prefix: str) -> Values: ...


class Run:
    """One run of a program: under the CLI, inline, on a test stack or under mocks."""

    def __init__(self, settings: Settings, new_host: Callable[[Run], Host]) -> None:
        self.settings, self.scheduler, self.host = settings, Scheduler(self), new_host(self)
        self.config: dict[str, Any] = {}
        self.secret_keys: set[str] = set()
        self.unsecreted: list[str] = []
        """The texts that the program has passed through ``unsecret``."""
        self.process = os.getpid()
        self.root: Any = None
        self.nodes: dict[int, Any] = {}
        self.functions: list[Any] = []
        self.packages: dict[object, Any] = {}
        self.classes: dict[tuple[str, str], tuple[type, type]] = {}
        """By type token and version, the classes of the typed resources so far and of their inputs."""
        self.errors: list[BaseException] = []
        """What went wrong on the Python side. Any of it fails the run."""
        self.raised: dict[str, BaseException] = {}
        """The exceptions of mocks, by the text that went through the core."""
        self.unanswered = 0
        """How many calls of the program's functions the core is waiting for."""
        self.transforming: dict[Question, tuple[Any, Any]] = {}
        """For each transform that has yet to answer, its function and the cell or task that it waits for."""
        self.awaited: dict[Any, Any] = {}
        """The output that each task is awaiting."""
        self.has_program = False
        """Whether a program has started, whose thread is then the only one that may make resources."""
        self.is_over = False
        self.is_offline = False
        """Whether the planner answers, which wants to know where each input comes from."""
        self.watches: list[Any] = []
        """The waits that are under way, outermost first."""
        self.gave_up: list[BaseException] = []
        """For each time that waiting was given up, the first cause."""
        self._waiting: dict[int, Callable[[Result], object]] = {}
        self.lock = threading.RLock()

    @staticmethod
    def current() -> Run:
        """Returns the run that the calling code belongs to."""
        return _CURRENT.get() or PROCESS.stand_in()

    def enter(self) -> Token[Run | None]:
        """Makes this the run of the current context."""
        IN_HOOK.set(False)  # The scheduler's turn inherits the context of whatever queued its first step.
        return _CURRENT.set(self)

    def install(self) -> None:
        """Makes this the run from now on: of the task or thread, and from the main thread of the process."""
        is_main = threading.current_thread() is threading.main_thread()
        if is_main:
            PROCESS.default = self
        _CURRENT.set(None if is_main and not running_loop() else self)

    @contextlib.contextmanager
    def apart(self) -> Iterator[None]:
        """Is the current run for a while, beside whichever others the process has."""
        token = self.enter()
        PROCESS.guests.append(self)
        try:
            yield
        finally:
            PROCESS.guests.remove(self)
            _CURRENT.reset(token)

    @functools.cached_property
    def core(self) -> Runtime:
        """The core's runtime. It starts when it is first needed."""
        PROCESS.before_core()
        settings, monitor = self.settings, self.settings.monitor
        core = Runtime(
            project=settings.project or "",
            stack=settings.stack or "",
            dry_run=bool(settings.dry_run),
            parallel=settings.parallel or 0,
            config=self.config_text(),
            monitor=monitor if isinstance(monitor, (str, TestRun)) else None,
            engine=settings.engine if isinstance(settings.engine, str) else "",
            ringer=self.scheduler.new_ringer(),
        )
        self.is_offline = core.is_offline()
        return core

    @property
    def has_core(self) -> bool:
        return "core" in vars(self)

    def config_text(self) -> dict[str, str]:
        """Returns the configuration for the core, which reads a few switches from it."""
        ambient = json.loads(os.environ.get("PULUMI_CONFIG", "{}")) or {}
        return {key: str(value) for key, value in {**ambient, **self.config}.items()}

    def number(self, function: Any) -> int:
        """Returns the number by which the core asks for ``function`` to be called."""
        if not callable(function):
            raise TypeError(f"A transform, hook or migration is a function, not {type(function).__name__}")
        self.functions.append(function)
        return len(self.functions) - 1

    def command(self, send: Callable[[], int], then: Callable[[Result], object]) -> None:
        """Gives the core a command, and calls ``then`` with its result."""
        with self.lock:
            self._waiting[send()] = then
        self.scheduler.kick()

    def data(self, reply: Reply) -> Data:
        """Decodes a reply."""
        return (
            reply.read(self.host),
            reply.known,
            reply.secret,
            frozenset(map(self.host.node, reply.sources)),
        )

    def original(self, error: BaseException) -> BaseException:
        """Returns the mock's own exception that lies behind one of the core's, if there is one."""
        for text, raised in self.raised.items():
            if text in str(error):
                return with_note(raised, str(error).partition(text)[0].rstrip(": "))
        return error

    def collect(self) -> bool:
        """Takes the core's events, and says whether there were any. Safe from any thread."""
        with self.lock:
            return self.has_core and self.core.drain(self)

    def deliver_logs(self) -> None:
        """Passes on the core's messages now, where no engine takes them and no loop may be turning."""
        if self.settings.engine is None or isinstance(self.settings.engine, logging.Logger):
            self.core.flush_logs()
            self.collect()

    def is_busy(self) -> bool:
        """Whether the core has work in hand, or events that have not been taken."""
        with self.lock:
            return self.has_core and self.core.busy()

    def end_turn(self) -> bool:
        """Tells the core that the program has yielded, and returns whether the core is busy."""
        if self.has_core:
            self.core.end_turn()
        return self.is_busy()

    # `Runtime.drain` calls these, one for each kind of event.

    def on_settled(self, id_: int) -> None:
        self.scheduler.soon(lambda _: self.nodes[id_].settle(), None)

    def on_done(self, ticket: int, result: Result) -> None:
        if then := self._waiting.pop(ticket, None):
            then(result if isinstance(result, Reply) else self.original(result))

    def on_question(self, question: Question) -> None:
        self.unanswered += 1
        self.scheduler.soon(self.host.answer, question)

    def on_log(self, severity: Severity, text: str) -> None:
        level = _LEVELS[int(severity)]
        if isinstance(self.settings.engine, logging.Logger):
            self.settings.engine.log(level, text)
        elif level > logging.DEBUG:
            print(f"{logging.getLevelName(level).lower()}: {text}", file=sys.stderr)


class Process:
    """The runs of this process, for code whose context names none."""

    default: Run
    """The launcher's, the latest mocks', or one without any monitor."""

    def __init__(self) -> None:
        self.guests: list[Run] = []
        """The test stacks and inline programs that are running now."""
        self.answers_imports = False
        """Whether ``import pulumi`` gives Ferrule."""
        self._cores = 0
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_other_threads)

    def _forget_other_threads(self) -> None:
        self.guests[:] = [guest for guest in self.guests if guest is _CURRENT.get()]

    def stand_in(self) -> Run:
        """A thread doesn't inherit its context. It means a test stack if the process has no other run."""
        guests = tuple(self.guests)
        if len(guests) == 1 and self.default.settings.monitor is None and self._is_in_worker(guests[0]):
            return guests[0] if isinstance(guests[0].settings.monitor, TestRun) else self.default
        return self.default

    @staticmethod
    def _is_in_worker(run: Run) -> bool:
        return run.scheduler.is_elsewhere and threading.current_thread() is not threading.main_thread()

    def refuse_homeless(self, subject: str) -> None:
        """Stops a resource that no run would get. In a process without stacks it is harmless."""
        if not (self.answers_imports and (self.guests or "pulumi.automation" in sys.modules)):
            return
        error = RuntimeError(
            coded(
                "invalid-use",
                f"{subject}: it was made outside any run, so no stack would get it. "
                "Make it inside the stack's program, in the program's own thread.",
            )
        )
        # Any of them may have started this thread, and none may succeed without the resource.
        for guest in filter(self._is_in_worker, tuple(self.guests)):
            guest.errors.append(error)
        raise error

    def before_core(self) -> None:
        """Stops a process in which the official SDK would register resources too."""
        if is_off():
            raise RuntimeError(
                coded(
                    "not-on-ferrule",
                    "This needs Ferrule, which FERRULE=off has switched off. Unset that variable.",
                )
            )
        if not self.answers_imports:
            problem = (
                "The official Pulumi SDK was imported before Ferrule, and each would register only some of "
                "the resources. Put `import ferrule` before any import of pulumi or a provider package "
                "(under pytest, at the top of conftest.py). Set FERRULE=off to run with the official SDK. "
                "A component package always runs on the official SDK, and can't use Ferrule's additions"
            )
            raise RuntimeError(coded("not-on-ferrule", problem))
        self._cores += 1
        if self._cores % _CORES_PER_COLLECTION == 0:
            gc.collect()


PROCESS = Process()
