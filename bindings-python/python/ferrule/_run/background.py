"""Tracks the tasks, timers, threads and pool jobs that a program starts, since any may lead to a resource.

It wraps the public functions that start them, so it works on any event loop and reads no private state.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import itertools
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from .._reference import unsupported
from ..errors import RunError
from .position import NO_POSITION, Position, position_of
from .run import Run


class Background:
    """One program's tasks, timers, threads and pool jobs, whether or not an output waits for them.

    :param other_tasks: The tasks on the same loop that are not the program's.
    """

    def __init__(self, other_tasks: set[Any]) -> None:
        self._loop, self._other_tasks = asyncio.get_running_loop(), other_tasks
        self.program_thread = threading.current_thread()
        self._callbacks: dict[_Callback, None] = {}
        self._threads: dict[threading.Thread, str] = {}
        self._tasks: weakref.WeakKeyDictionary[asyncio.Future[Any], str] = weakref.WeakKeyDictionary()
        self._crashes: list[tuple[str, BaseException]] = []
        self._starts = itertools.count()

    @contextlib.contextmanager
    def tracking(self, run: Run) -> Iterator[None]:
        """Records what the program of ``run`` starts."""
        _wrap_threads_and_pools()
        loop: Any = self._loop
        wrappers = {name: self._timing(getattr(loop, name)) for name in ("call_at", "call_later")}
        for name in ("call_soon", "call_soon_threadsafe"):
            wrappers[name] = self._counting(getattr(loop, name))
        wrappers["create_task"] = self._recording(loop.create_task)
        earlier = {name: vars(loop)[name] for name in wrappers if name in vars(loop)}
        vars(loop).update(wrappers)
        _BY_RUN[run] = self
        try:
            yield
        finally:
            del _BY_RUN[run]
            for name in wrappers:
                vars(loop).pop(name, None)
            vars(loop).update(earlier)

    def unfinished(self, callers: set[Any] | None = None) -> list[str]:
        """Describes the work that is still running, except for the tasks in ``callers``."""
        found = _tasks(self._other_tasks | (callers or set()))
        # A thread is recorded just before it starts.
        found += (what for it, what in self._threads.copy().items() if it.ident is None or it.is_alive())
        return list(dict.fromkeys(found + self.callbacks()))

    def callbacks(self) -> list[str]:
        """Describes the timers and pool jobs that are still pending."""
        return [it.what for it in self._callbacks.copy() if not (it.timer and it.timer.cancelled())]

    async def is_done(self) -> bool:
        """Whether nothing is running, and nothing is started or queued in one more iteration of the loop.

        That iteration runs any callback that a thread queued just before it ended.
        """
        before = next(self._starts)
        if self.unfinished():
            return False
        await asyncio.sleep(0)
        # The sleep counts once, and so does reading the counter.
        return next(self._starts) - before <= 2

    def failures(self) -> list[tuple[str, BaseException]]:
        """The threads and tasks that ended with an unhandled exception."""
        found = list(self._crashes)
        for task, what in list(self._tasks.items()):
            # asyncio has no public way to ask whether a task's exception was retrieved.
            if not hasattr(task, "_log_traceback"):
                raise RunError(unsupported("a way to find failed tasks on this Python"))
            if task._log_traceback and (error := task.exception()):
                found.append((what, error))
        return found

    def _recording(self, create_task: Callable[..., Any]) -> Callable[..., Any]:
        def recorded(coro: Any, **kwargs: Any) -> Any:
            task = create_task(coro, **kwargs)
            self._tasks[task] = f"the task {getattr(coro, '__qualname__', task.get_name())}"
            return task

        return recorded

    def _counting(self, call_soon: Callable[..., Any]) -> Callable[..., Any]:
        def counted(*args: Any, **kwargs: Any) -> Any:
            next(self._starts)
            return call_soon(*args, **kwargs)

        return counted

    def _timing(self, schedule: Callable[..., Any]) -> Callable[..., Any]:
        def scheduled(*args: Any, **kwargs: Any) -> Any:
            if len(args) < 2:  # Both take a time and a callback, which may be given by name.
                time = args or [kwargs.pop("delay" if "delay" in kwargs else "when")]
                args = (*time, kwargs.pop("callback"))
            when, callback, args = args[0], args[1], args[2:]
            if isinstance(callback, _Callback) or _is_internal_timer(callback):
                return schedule(when, callback, *args, **kwargs)
            tracked = self._expect(callback, _named("the timer"))
            try:
                tracked.timer = schedule(when, tracked, *args, **kwargs)
            except BaseException:
                del self._callbacks[tracked]
                raise
            return tracked.timer

        return scheduled

    def _expect(self, function: Callable[..., Any], what: str) -> _Callback:
        callback = _Callback(function, what, self._callbacks)
        self._callbacks[callback] = None
        next(self._starts)
        return callback

    def add_job(self, job: Future[Any]) -> None:
        """Records a pool's job, which lasts until its last callback has returned."""
        what, add_callback = _named("the pool job"), job.add_done_callback
        vars(job)["add_done_callback"] = lambda fn: add_callback(self._expect(fn, what))
        job.add_done_callback(id)

    @contextlib.contextmanager
    def starting(self, thread: threading.Thread) -> Iterator[None]:
        """Records a thread, unless it is a daemon or a pool's worker."""
        _BY_THREAD[thread] = weakref.ref(self)
        if not (thread.daemon or _is_inside_submit()):
            self._threads[thread] = what = _named(f"the thread {thread.name}")
            vars(thread)["run"] = functools.partial(self._run_thread, thread.run, what)
            next(self._starts)
        try:
            yield
        finally:
            if thread.ident is None:
                self._threads.pop(thread, None)

    def _run_thread(self, body: Callable[[], None], what: str) -> None:
        try:
            body()
        except Exception as error:
            self._crashes.append((what, error))
            raise


class _Callback:
    """A function that is listed in ``pending`` until it has been called."""

    timer: asyncio.Handle | None = None

    def __init__(self, function: Callable[..., Any], what: str, pending: dict[_Callback, None]) -> None:
        self._function, self.what, self._pending = function, what, pending

    def __call__(self, *args: Any) -> Any:
        try:
            return self._function(*args)
        finally:
            self._pending.pop(self, None)


_BY_RUN: dict[Run, Background] = {}
_BY_THREAD: weakref.WeakKeyDictionary[threading.Thread, weakref.ref[Background]] = weakref.WeakKeyDictionary()


def unfinished(run: Run, callers: set[Any]) -> list[str]:
    """Describes a run's background work. Under mocks nothing is tracked, so only tasks are listed."""
    return _BY_RUN[run].unfinished(callers) if run in _BY_RUN else _tasks(callers)


def has_callbacks(run: Run) -> bool:
    """Whether a timer or a pool's job of the run is still to end."""
    return run in _BY_RUN and bool(_BY_RUN[run].callbacks())


def _tasks(others: set[Any]) -> list[str]:
    found = []
    for task in asyncio.all_tasks() - others:
        code = task.get_coro()
        name, position = getattr(code, "__qualname__", task.get_name()), position_of(code)
        found.append(f"the task {name} at {position}" if position else f"the task {name}")
    return sorted(found)


def _is_internal_timer(callback: object) -> bool:
    """Whether a timer is Ferrule's own poll, or an ``asyncio.sleep``, whose task is tracked already."""
    home = (getattr(callback, "__module__", None), getattr(callback, "__name__", None))
    return home in (("ferrule._run.waiting", "_poll"), ("asyncio.futures", "_set_result_unless_cancelled"))


def _named(what: str) -> str:
    """Adds the innermost source line outside Ferrule and the standard library to a description."""
    position = NO_POSITION
    for frame, line in traceback.walk_stack(sys._getframe()):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "ferrule" and package not in sys.stdlib_module_names:
            position = Position(frame.f_code.co_filename, line)
            break
    return f"{what} started at {position}" if position.file else what


def _is_inside_submit() -> bool:
    """Whether an executor is taking a job. Wrapping ``submit`` would mean importing every kind of pool."""
    return any(
        frame.f_code.co_name == "submit"
        and str(frame.f_globals.get("__name__")).startswith("concurrent.futures.")
        for frame, _ in traceback.walk_stack(sys._getframe())
    )


def _current() -> Background | None:
    """The current program's work. A thread inherits no context, so it belongs to its starter's program."""
    if not _BY_RUN:
        return None
    starter = _BY_THREAD.get(threading.current_thread())
    return _BY_RUN.get(Run.current()) or (starter() if starter else None)


@functools.cache
def _wrap_threads_and_pools() -> None:
    init_thread, start_thread = threading.Thread.__init__, threading.Thread.start
    init_future = Future.__init__

    @functools.wraps(init_thread)
    def new_thread(thread: threading.Thread, /, *args: Any, **kwargs: Any) -> None:
        init_thread(thread, *args, **kwargs)
        # An inline program runs in a daemon thread. Its threads would inherit that, unlike under the CLI.
        if kwargs.get("daemon") is None and (background := _current()):
            thread.daemon &= threading.current_thread() is not background.program_thread

    @functools.wraps(start_thread)
    def start(thread: threading.Thread) -> None:
        background = _current()
        with background.starting(thread) if background else contextlib.nullcontext():
            start_thread(thread)

    @functools.wraps(init_future)
    def new_future(future: Future[Any]) -> None:
        init_future(future)
        if (background := _current()) and _is_inside_submit():
            background.add_job(future)

    threading.Thread.__init__, threading.Thread.start = new_thread, start  # type: ignore[method-assign, assignment]
    Future.__init__ = new_future  # type: ignore[method-assign, assignment]
