"""Provider functions, resource methods and the other questions that a program asks the engine."""

from __future__ import annotations

import asyncio
import base64
import copy
import threading
import time
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _hints
from ._cell import NOTHING, Data, State, as_failure, data
from ._encoding import Errand
from ._loop import SCHEDULER, _sync_await
from ._native import Values
from ._options import ResourceOptions, as_list
from ._output import Input, Inputs, Output, unsettled
from ._position import caller
from ._resource import ProviderResource, Resource
from ._session import Reply, Session, current
from ._settings import SETTINGS
from ._types import is_output_type

PackageRef = Awaitable[str | None] | None
Options = TypeVar("Options", bound="InvokeOptions")

_SHARED_OPTIONS = ("parent", "provider", "version", "plugin_download_url")
_THREAD_PATIENCE_SECONDS = 10
_NESTED_BLOCKS = 32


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
        raise TypeError(f"Expected an InvokeOptions instance, but got {type(opts).__name__}")
    return opts or InvokeOptions()


def _shared(opts: object) -> dict[str, Any]:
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
    """One command whose arguments may hold outputs, and whose result has a declared type."""

    def __init__(
        self, kind: str, token: str, args: Inputs, options: dict[str, Any], typ: type | None
    ) -> None:
        if typ and not is_output_type(typ):
            raise TypeError("Expected typ to be decorated with @output_type")
        self.session, self.position = current(), caller()
        self.kind, self.token, self.args, self.options, self.typ = kind, token, args, options, typ

    def job(self, then: Callable[[Reply | BaseException], object]) -> Errand:
        session = self.session

        def send(args: Values, options: Values) -> None:
            session.command(
                lambda: session.runtime.invoke(self.kind, self.token, args, options, self.position), then
            )

        return Errand(session, lambda: [Values(self.args), Values(self.options, in_options=True)], send, then)

    def decode(self, reply: Reply) -> Data:
        value, known, secret, sources = self.session.data(reply)
        if not known and self.kind != "plain":
            return (None, False, secret and self.kind == "method", sources)
        return data(_hints.revive_quietly(value, self.typ or Any, None, secret), known, secret, sources)

    def output(self) -> Output[Any]:
        result = unsettled(self.position)

        def settle(reply: Reply | BaseException) -> None:
            try:
                state: State = self.decode(reply) if isinstance(reply, tuple) else reply
            except BaseException as error:
                state = as_failure(error)
            result._settle(state)

        self.job(lambda reply: SCHEDULER.soon(settle, reply)).start()
        return result

    async def awaited(self) -> Data:
        result = self.output()
        result._hand_over()
        return await result._wait()

    def blocking(self) -> Data:
        at_home = SCHEDULER.home in (None, threading.get_ident())
        if at_home and SCHEDULER.blocked < _NESTED_BLOCKS:
            result = self.output()
            result._hand_over()
            return _sync_await(result._as_future())

        # Turning the loop would start the next callback on top of this one, or take it from its own thread.
        reply: Future[Reply | BaseException] = Future()
        job = self.job(reply.set_result)
        job.advance()
        if at_home:
            if job.done:
                _wait_for_core(self.session, reply, patience=0)
            if not reply.done():
                _sync_await(asyncio.wrap_future(reply))
        elif not _wait_for_core(self.session, reply, _THREAD_PATIENCE_SECONDS):
            subject = f"invoke of {self.token} at {self.position}"
            raise RuntimeError(f"{subject} needs the program's own thread, which is blocked; invoke it there")
        return self.decode(_unless_failed(reply.result()))


def _unless_failed(reply: Reply | BaseException) -> Reply:
    if not isinstance(reply, tuple):
        raise reply
    return reply


def _wait_for_core(session: Session, reply: Future[Any], patience: float) -> bool:
    """Waits without the event loop, and gives up when the core has needed it for ``patience`` seconds."""
    last_active = time.monotonic()
    while not wait([reply], timeout=0.001).done:
        if (session.collect() or session.is_busy()) and not session.unanswered:
            last_active = time.monotonic()
        elif time.monotonic() - last_active >= patience:
            break
    return reply.done()


def _function(
    kind: str, tok: str, props: Inputs, opts: Any, typ: type | None, package_ref: PackageRef
) -> _Request:
    depends_on = opts.depends_on if isinstance(opts, InvokeOutputOptions) else None
    options = {**_shared(opts), "depends_on": depends_on, "package_ref": package_ref}
    return _Request(kind, tok, props, options, typ)


def _only_value(result: Any) -> Any:
    return next(iter(result.values())) if isinstance(result, dict) else result


def invoke(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> InvokeResult:
    """Calls the provider function ``tok``, and blocks until it answers. ``typ`` is the result's class."""
    value, known, secret, sources = _function("plain", tok, props, opts, typ, package_ref).blocking()
    return InvokeResult(value, secret, known, [node.resource for node in sources])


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


async def invoke_async(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Any:
    """Like :func:`invoke`, as a coroutine that gives the value."""
    return (await _function("plain", tok, props, opts, typ, package_ref).awaited())[0]


def invoke_output(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Like :func:`invoke`, as an output. It is unknown while an argument or a dependency is."""
    return _function("output", tok, props, opts, typ, package_ref).output()


def invoke_output_single(
    tok: str,
    props: Inputs,
    opts: InvokeOptions | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Like :func:`invoke_output`, for a function whose result is one unnamed value."""
    return invoke_output(tok, props, opts, typ, package_ref).apply(_only_value)


def call(
    tok: str,
    props: Inputs,
    res: Resource | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Calls the method ``tok`` of ``res``, through the plugin that serves that resource."""
    return _Request("method", tok, props, {"receiver": res, "package_ref": package_ref}, typ).output()


def call_single(
    tok: str,
    props: Inputs,
    res: Resource | None = None,
    typ: type | None = None,
    package_ref: PackageRef = None,
) -> Output[Any]:
    """Like :func:`call`, for a method whose result is one unnamed value."""
    return call(tok, props, res, typ, package_ref).apply(_only_value)


def exists_resource(
    res: Resource | None,
    ty: str,
    id: Input[str],
    props: Inputs,
    opts: ResourceOptions,
    package_ref: PackageRef = None,
) -> Output[bool]:
    """Asks the provider whether something of the type ``ty`` exists under ``id``."""
    found = _Request("exists", ty, props or {}, {**_shared(opts), "id": id, "package_ref": package_ref}, None)
    return Output.all(found.output(), res.urn).apply(lambda both: both[0]) if res else found.output()


def ask(session: Session, send: Callable[[], int]) -> Output[Any]:
    """Gives the core a command that has no inputs. A failure is left to whoever waits for the result."""
    result = unsettled()
    result._hand_over()

    def settle(reply: Reply | BaseException) -> None:
        result._settle((session.data(reply)[0], True, False, NOTHING) if isinstance(reply, tuple) else reply)

    session.command(send, lambda reply: SCHEDULER.soon(settle, reply))
    return result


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
    session = current()
    base = (base_provider_name, base_provider_version, base_provider_download_url or "")
    key = (base, package_name, package_version, base64_parameter, extension)
    if key not in session.packages:
        package = (package_name, package_version, base64.b64decode(base64_parameter))
        session.packages[key] = ask(
            session, lambda: session.runtime.register_package(base, package, extension)
        )
    return (await session.packages[key]._wait())[0]


def require_pulumi_version(rg: str) -> None:
    """Fails unless the CLI's version is within the range ``rg``, such as ``>=3.200.0``."""
    if not isinstance(SETTINGS.engine, str):
        return
    # The event loop must not turn here, or inputs would be read before the program has yielded.
    session = current()
    reply: Future[Reply | BaseException] = Future()
    session.command(lambda: session.runtime.require_version(rg), reply.set_result)
    if not _wait_for_core(session, reply, patience=0):
        _sync_await(asyncio.wrap_future(reply))
    _unless_failed(reply.result())
