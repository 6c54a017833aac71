"""The state of one run of a program, and how code finds its current run."""

from __future__ import annotations

import contextlib
import functools
import gc
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar, Token
from typing import Any, Protocol, TypeAlias

from .._generated_switch import is_off
from .._native import CallbackRequest, Reply, Runtime, Severity, Values, coded
from .._values.cell import Data, with_note
from .loop import running_loop
from .scheduler import Scheduler
from .settings import Settings, Simulator, environment_config

Result: TypeAlias = "Reply | BaseException"

_CURRENT: ContextVar[Run | None] = ContextVar("ferrule.run", default=None)
APPLY_SOURCES: ContextVar[frozenset[Any]] = ContextVar("ferrule.within", default=frozenset())
"""Under the simulator, the resources whose outputs led to the ``apply`` callbacks that are running."""
IN_HOOK: ContextVar[bool] = ContextVar("ferrule.in_hook", default=False)
"""Whether the calling code runs in a resource hook, or was started by one."""
# Each core runtime holds a thread and some sockets, and only the cycle collector frees them.
_CORES_PER_COLLECTION = 32
_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)


class ApiLayer(Protocol):
    """The ``_api`` package, as a run uses it. It also builds objects for the native decoder."""

    def answer(self, request: CallbackRequest) -> None: ...
    def node(self, id_: int) -> Any: ...
    def encode_options(self, options: dict[str, Any], hook_prefix: str) -> Values: ...


class Run:
    """One run of a program: under the CLI, inline, on a test stack or under mocks."""

    def __init__(self, settings: Settings, new_api: Callable[[Run], ApiLayer]) -> None:
        self.settings, self.scheduler, self.api = settings, Scheduler(self), new_api(self)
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
        """The errors on the Python side. Any one of them fails the run."""
        self.raised: dict[str, BaseException] = {}
        """The exceptions that mocks raised, by the message that was passed to the core."""
        self.unanswered = 0
        """How many calls of the program's functions the core is waiting for."""
        self.transforming: dict[CallbackRequest, tuple[Any, Any]] = {}
        """For each pending transform call, its function and the cell or task that it waits for."""
        self.awaited: dict[Any, Any] = {}
        """The output that each task is awaiting."""
        self.has_program = False
        """Whether a program has started, whose thread is then the only one that may make resources."""
        self.is_over = False
        self.is_offline = False
        """Whether the monitor is the simulator, which needs to know where each input comes from."""
        self.watches: list[Any] = []
        """The active ``StallWatch`` objects, outermost first."""
        self.gave_up: list[BaseException] = []
        """The error to raise, for each time that a deadlock or the wait limit ended a wait."""
        self._waiting: dict[int, Callable[[Result], object]] = {}
        self.lock = threading.RLock()

    @staticmethod
    def current() -> Run:
        """Returns the run that the calling code belongs to."""
        return _CURRENT.get() or PROCESS.fallback_run()

    def enter(self) -> Token[Run | None]:
        """Makes this the run of the current context."""
        IN_HOOK.set(False)  # A flush inherits the context that queued its first action.
        return _CURRENT.set(self)

    def install(self) -> None:
        """Makes this the run of the current task or thread. On the main thread it becomes the default."""
        is_main = threading.current_thread() is threading.main_thread()
        if is_main:
            PROCESS.default = self
        _CURRENT.set(None if is_main and not running_loop() else self)

    @contextlib.contextmanager
    def scoped(self) -> Iterator[None]:
        """Makes this the current run inside a ``with`` block. Other runs may be active at the same time."""
        token = self.enter()
        PROCESS.scoped_runs.append(self)
        try:
            yield
        finally:
            PROCESS.scoped_runs.remove(self)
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
            monitor=monitor if isinstance(monitor, (str, Simulator)) else None,
            engine=settings.engine if isinstance(settings.engine, str) else "",
            wake_writer=self.scheduler.new_wake_writer(),
            organization=str(settings.organization or ""),
            root_directory=str(settings.root_directory) if settings.root_directory else None,
            is_inline=self is not PROCESS.default,
        )
        self.is_offline = core.is_offline()
        return core

    @property
    def has_core(self) -> bool:
        return "core" in vars(self)

    def config_text(self) -> dict[str, str]:
        """Returns the configuration for the core, which reads a few switches from it."""
        return {key: str(value) for key, value in {**environment_config(), **self.config}.items()}

    def number(self, function: Any) -> int:
        """Returns the id by which the core will ask for ``function`` to be called."""
        if not callable(function):
            raise TypeError(f"A transform, hook or migration is a function, not {type(function).__name__}")
        self.functions.append(function)
        return len(self.functions) - 1

    def command(self, send: Callable[[], int], then: Callable[[Result], object]) -> None:
        """Gives the core a command, and calls ``then`` with its result."""
        with self.lock:
            self._waiting[send()] = then
        self.scheduler.request_flush()

    def data(self, reply: Reply) -> Data:
        """Decodes a reply."""
        sources = frozenset(map(self.api.node, reply.sources))
        return (reply.read(self.api), reply.known, reply.secret, sources)

    def original(self, error: BaseException) -> BaseException:
        """Returns the mock's exception that caused one of the core's errors, or else the error itself."""
        for text, raised in self.raised.items():
            if text in str(error):
                return with_note(raised, str(error).partition(text)[0].rstrip(": "))
        return error

    def collect(self) -> bool:
        """Takes the core's events, and says whether there were any. Safe from any thread."""
        with self.lock:
            return self.has_core and self.core.drain(self)

    def deliver_logs(self) -> None:
        """Prints the core's log messages now, in a run that has no engine and may have no running loop."""
        if self.settings.engine is None or isinstance(self.settings.engine, logging.Logger):
            self.core.flush_logs()
            self.collect()

    def is_busy(self) -> bool:
        """Whether the core has work in progress, or events that have not been collected."""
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

    def on_callback(self, request: CallbackRequest) -> None:
        self.unanswered += 1
        self.scheduler.soon(self.api.answer, request)

    def on_log(self, severity: Severity | int, text: str) -> None:
        level = _LEVELS[int(severity)]
        if isinstance(self.settings.engine, logging.Logger):
            self.settings.engine.log(level, text)
        elif level > logging.DEBUG:
            print(f"{logging.getLevelName(level).lower()}: {text}", file=sys.stderr)


class Process:
    """The runs of this process, for code whose context variable holds no run."""

    default: Run
    """The launcher's run, the run of the latest ``set_mocks``, or a run without a monitor."""

    def __init__(self) -> None:
        self.scoped_runs: list[Run] = []
        """The test stacks and inline programs that are running now."""
        self.provides_pulumi = False
        """Whether ``import pulumi`` gives Ferrule."""
        self._cores = 0
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_other_threads)

    def _forget_other_threads(self) -> None:
        self.scoped_runs[:] = [scoped_run for scoped_run in self.scoped_runs if scoped_run is _CURRENT.get()]

    def fallback_run(self) -> Run:
        """The run for a thread, which inherits no context: the only test stack's, or else the default."""
        runs = tuple(self.scoped_runs)
        is_only = len(runs) == 1 and self.default.settings.monitor is None and self._is_in_worker(runs[0])
        return runs[0] if is_only and isinstance(runs[0].settings.monitor, Simulator) else self.default

    @staticmethod
    def _is_in_worker(run: Run) -> bool:
        return run.scheduler.is_on_other_thread and threading.current_thread() is not threading.main_thread()

    def refuse_outside_run(self, subject: str) -> None:
        """Refuses a resource that belongs to no run, unless the process runs no stack at all."""
        if not (self.provides_pulumi and (self.scoped_runs or "pulumi.automation" in sys.modules)):
            return
        problem = (
            f"{subject}: it was made outside any run, so no stack would get it. "
            "Make it inside the stack's program, in the program's own thread."
        )
        error = RuntimeError(coded("invalid-use", problem))
        # Any of these runs may have started this thread, so none may succeed without the resource.
        for scoped_run in filter(self._is_in_worker, tuple(self.scoped_runs)):
            scoped_run.errors.append(error)
        raise error

    def before_core(self) -> None:
        """Raises if the official SDK would also register resources in this process."""
        if is_off():
            problem = "This needs Ferrule, which FERRULE=off has switched off. Unset that variable."
            raise RuntimeError(coded("not-on-ferrule", problem))
        if not self.provides_pulumi:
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
