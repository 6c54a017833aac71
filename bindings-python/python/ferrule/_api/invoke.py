"""Invokes, resource method calls, and a program's other requests that register no resource."""

from __future__ import annotations

import asyncio
import base64
import copy
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from .._native import InvokeKind, Reply, Values, coded
from .._reference import versioned
from .._run.ending import ask
from .._run.jobs import FunctionJob
from .._run.position import caller
from .._run.run import Result, Run
from .._run.scheduler import outcome
from .._run.waiting import _sync_await, wait_without_loop
from .._values import hints
from .._values.cell import Data, State, as_failure, data
from .._values.types import is_output_type
from .diagnostics import attributes
from .options import ResourceOptions, as_list
from .output import Input, Inputs, Output, unsettled
from .resource import ProviderResource, Resource
from .settings import run_for

PackageRef = Awaitable[str | None] | None
Options = TypeVar("Options", bound="InvokeOptions")

_SHARED_OPTIONS = ("parent", "provider", "version", "plugin_download_url")
_ALL_OPTIONS = frozenset((*_SHARED_OPTIONS, "depends_on"))
_THREAD_TIMEOUT_SECONDS = 10
_NESTED_BLOCKS = 32


@versioned
@dataclass(eq=False)
class InvokeOptions:
    """The options of a provider function.

    :param parent: A resource whose providers are used if ``provider`` is not given.
    :param provider: The provider to ask.
    :param version: The version of the provider plugin to use.
    :param plugin_download_url: Where the engine downloads that plugin from.
    """

    parent: Resource | None = None
    provider: ProviderResource | None = None
    version: str | None = None
    plugin_download_url: str | None = None

    @classmethod
    def from_resource_options(cls, opts: ResourceOptions) -> InvokeOptions:
        """Returns those of a resource's options that a function has too."""
        return InvokeOptions(**_shared(opts))

    def merge(opts1: InvokeOptions | None, opts2: InvokeOptions | None) -> InvokeOptions:
        """Returns new options with those that are set in ``opts2`` laid over ``opts1``."""
        return _overlay(copy.copy(_checked(opts1)), _checked(opts2), unset=(None,))


@versioned
@dataclass(eq=False)
class InvokeOutputOptions(InvokeOptions):
    """The options of a provider function that returns an output: :class:`InvokeOptions`, and one more.

    :param depends_on: Resources that must exist before the function is called.
    """

    version: str | None = ""
    depends_on: Input[Sequence[Input[Resource]] | Resource] | None = None

    @classmethod
    def from_resource_options(cls, opts: ResourceOptions) -> InvokeOutputOptions:
        """Returns those of a resource's options that a function has too."""
        return InvokeOutputOptions(**_shared(opts), depends_on=opts.depends_on)

    def merge(opts1: InvokeOptions | None, opts2: InvokeOptions | None) -> InvokeOutputOptions:
        """Returns new options with ``opts2`` laid over ``opts1``, and the dependencies of both."""
        both = (_checked(opts1), _checked(opts2))
        depends_on = [item for opts in both for item in as_list(getattr(opts, "depends_on", None))]
        return _overlay(InvokeOutputOptions(**_shared(both[0]), depends_on=depends_on), both[1], (None, ""))


def _checked(opts: InvokeOptions | None) -> InvokeOptions:
    if opts is not None and not isinstance(opts, InvokeOptions):
        raise TypeError(f"Only InvokeOptions can be merged with InvokeOptions, not {type(opts).__name__}")
    return opts or InvokeOptions()


def _shared(opts: object) -> dict[str, Any]:
    if isinstance(opts, InvokeOptions):
        attributes(opts, _ALL_OPTIONS)
    return {name: getattr(opts, name) for name in _SHARED_OPTIONS} if opts else {}


def _overlay(base: Options, later: InvokeOptions, unset: tuple[object, ...]) -> Options:
    vars(base).update({name: value for name, value in _shared(later).items() if value not in unset})
    return base


@dataclass(eq=False, repr=False)
class InvokeTransformArgs:
    """A provider function that the engine is about to call, as a transform sees it."""

    token: str
    args: Inputs
    opts: InvokeOptions


@versioned
@dataclass(eq=False, repr=False)
class InvokeTransformResult:
    """The arguments and options that an invoke transform wants instead."""

    args: Inputs
    opts: InvokeOptions


InvokeTransform = Callable[
    [InvokeTransformArgs], Awaitable[InvokeTransformResult | None] | InvokeTransformResult | None
]
"""Edits a call of a provider function, or returns ``None`` to leave it alone."""


class InvokeResult:
    """What a blocking invoke returns. Awaiting it gives ``value`` too."""

    def __init__(
        self,
        value: Any,
        is_secret: bool = False,
        is_known: bool = True,
        dependencies: list[Resource] | None = None,
    ) -> None:
        self.value, self.is_secret, self.is_known = value, is_secret, is_known
        self.dependencies = dependencies or []

    def __await__(self) -> Generator[Any, None, Any]:
        yield from ()
        return self.value


class _Request:
    """One invoke or call. Its arguments may hold outputs, and its result may have a declared type."""

    def __init__(
        self, kind: InvokeKind, token: str, args: Inputs, options: dict[str, Any], typ: type | None
    ) -> None:
        if typ and not is_output_type(typ):
            raise TypeError(f"{typ!r} can't hold the result of {token}; mark the class with @output_type")
        self.run, self.position = run_for("call a provider"), caller()
        self.kind, self.token, self.args, self.options, self.typ = kind, token, args, options, typ

    def job(self, then: Callable[[Result], object]) -> FunctionJob:
        run = self.run

        def send(args: Values, options: Values) -> None:
            run.command(lambda: run.core.invoke(self.kind, self.token, args, options, self.position), then)

        def read() -> list[Values]:
            return [Values(self.args), Values(self.options, in_options=True)]

        return FunctionJob(run, read, send, then, self.position)

    def decode(self, reply: Result) -> State:
        if not isinstance(reply, Reply):
            return reply
        try:
            return self._revive(*self.run.data(reply))
        except BaseException as error:
            return as_failure(error, reply.secret)

    def _revive(self, value: Any, known: bool, secret: bool, sources: frozenset[Any]) -> Data:
        if not known and self.kind != InvokeKind.Plain:
            return (None, False, secret and self.kind == InvokeKind.Method, sources)
        return data(hints.revive_hiding_secrets(value, self.typ or Any, None, secret), known, secret, sources)

    def output(self) -> Output[Any]:
        result = unsettled(self.position)
        job = self.job(
            lambda reply: self.run.scheduler.soon(lambda it: result._settle(self.decode(it)), reply)
        )
        result._needs = (job,)
        job.start()
        return result

    def unshared(self) -> Output[Any]:
        """An output whose failure is raised to the caller, and doesn't fail the run by itself."""
        result = self.output()
        result._mark_handled()
        return result

    def blocking(self) -> Data:
        scheduler = self.run.scheduler
        if not scheduler.is_on_other_thread and scheduler.blocked < _NESTED_BLOCKS:
            return self.unshared()._block()

        # The loop can't be run here: it belongs to another thread, or blocking calls are nested too deeply.
        reply: Future[Result] = Future()
        job = self.job(reply.set_result)
        job.advance()
        if not scheduler.is_on_other_thread:
            _wait_for(self.run, reply, is_sent=job._state is not None)
        elif not wait_without_loop(self.run, reply, _THREAD_TIMEOUT_SECONDS):
            subject = f"invoke of {self.token} at {self.position}"
            problem = f"{subject} needs the program's own thread, which is blocked; invoke it there"
            raise RuntimeError(coded("invalid-use", problem))
        return outcome(self.decode(reply.result()))


def _wait_for(run: Run, reply: Future[Result], is_sent: bool = True) -> None:
    """Waits for the core's reply, and runs the event loop only if the reply depends on it."""
    if not (is_sent and wait_without_loop(run, reply, timeout=0)):
        _sync_await(asyncio.wrap_future(reply))


def _function(
    kind: InvokeKind, tok: str, props: Inputs, opts: Any, typ: type | None, package_ref: PackageRef
) -> _Request:
    depends_on = opts.depends_on if isinstance(opts, InvokeOutputOptions) else None
    options = {**_shared(opts), "depends_on": depends_on, "package_ref": package_ref}
    return _Request(kind, tok, props, options, typ)


def _only_value(result: Any) -> Any:
    return next(iter(result.values())) if isinstance(result, dict) else result


@versioned
def invoke(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> InvokeResult:
    """Calls the provider function ``tok``, and blocks until it answers. ``typ`` is the result's class."""
    value, known, secret, sources = _function(InvokeKind.Plain, tok, props, opts, typ, package_ref).blocking()
    return InvokeResult(value, secret, known, [node.resource for node in sources])


@versioned
def invoke_single(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> InvokeResult:
    """Like :func:`invoke`, for a function whose result is one unnamed value."""
    result = invoke(tok, props, opts, typ, package_ref)
    result.value = _only_value(result.value)
    return result


@versioned
async def invoke_async(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Any:
    """Like :func:`invoke`, as a coroutine that gives the value."""
    return (await _function(InvokeKind.Plain, tok, props, opts, typ, package_ref).unshared()._wait())[0]


@versioned
def invoke_output(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Like :func:`invoke`, as an output. It is unknown while an argument or a dependency is."""
    return _function(InvokeKind.Output, tok, props, opts, typ, package_ref).output()


@versioned
def invoke_output_single(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Like :func:`invoke_output`, for a function whose result is one unnamed value."""
    return invoke_output(tok, props, opts, typ, package_ref).apply(_only_value)


@versioned
def call(
    tok: str,
    props: Inputs,
    res: Resource | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Calls the method ``tok`` of ``res``, through the plugin that serves that resource."""
    options = {"receiver": res, "package_ref": package_ref}
    return _Request(InvokeKind.Method, tok, props, options, typ).output()


@versioned
def call_single(
    tok: str,
    props: Inputs,
    res: Resource | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Like :func:`call`, for a method whose result is one unnamed value."""
    return call(tok, props, res, typ, package_ref).apply(_only_value)


@versioned
def exists_resource(
    res: Resource | None,
    ty: str,
    id: Input[str],
    props: Inputs,
    opts: ResourceOptions,
    package_ref: PackageRef = None,
) -> Output[bool]:
    """Asks the provider whether something of the type ``ty`` exists under ``id``."""
    options = {**_shared(opts), "providers": opts and opts.providers, "id": id, "package_ref": package_ref}
    found = _Request(InvokeKind.Exists, ty, props or {}, options, None)
    return Output.all(found.output(), res.urn).apply(lambda both: both[0]) if res else found.output()


@versioned
async def register_package(
    base_provider_name: str,
    base_provider_version: str,
    base_provider_download_url: str,
    package_name: str,
    package_version: str,
    base64_parameter: str,
    extension: bool = False,
) -> str:
    """Registers a parameterized package, once, and returns the reference that its resources pass on."""
    run = run_for("register a package")
    base = (base_provider_name, base_provider_version, base_provider_download_url or "")
    key = (base, package_name, package_version, base64_parameter, extension)
    if key not in run.packages:
        value = base64.b64decode(base64_parameter)
        run.packages[key] = ask(
            run, lambda: run.core.register_package(*base, package_name, package_version, value, extension)
        )
    await run.scheduler.arrival(run.packages[key])
    return outcome(run.packages[key]._state)[0]


@versioned
def require_pulumi_version(rg: str) -> None:
    """Fails unless the CLI's version is within the range ``rg``, such as ``>=3.200.0``."""
    run = Run.current()
    if not isinstance(run.settings.engine, str):
        return
    # The event loop must not run here, or inputs would be read before the program has yielded.
    reply: Future[Result] = Future()
    run.command(lambda: run.core.require_version(rg), reply.set_result)
    _wait_for(run, reply)
    if isinstance(result := reply.result(), BaseException):
        raise result
