"""``Output``, the value of a property that the engine has yet to report."""

from __future__ import annotations

import asyncio
import functools
import json
import os
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from contextvars import ContextVar, copy_context
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar, Union, overload

from .._native import ValueKind, coded, contains_unknowns
from .._reference import versioned
from .._run.position import caller
from .._run.run import APPLY_SOURCES, Run
from .._run.scheduler import outcome
from .._run.stall import Deferral
from .._run.waiting import _sync_await
from .._values import hints, template
from .._values.ancestors import Ancestors
from .._values.cell import (
    NO_SOURCES,
    SCALARS,
    UNKNOWN,
    Cell,
    Data,
    State,
    Unknown,
    as_failure,
    data,
    is_awaitable,
)
from .diagnostics import report
from .input import speed_up_subscript
from .plain_secrets import note_unsecret

if TYPE_CHECKING:
    from .resource import Resource

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")

Input = Union[T, Awaitable[T], "Output[T]"]
"""A plain value, an awaitable of one, or an :class:`Output` of one."""

speed_up_subscript(Input)

Inputs = Mapping[str, Input[Any]]
"""The inputs of a resource or function, by name."""

InputType = Union[T, Mapping[str, Any]]  # noqa: UP007
"""An instance of an input class, or a dict that stands for one."""

CAPTURED: ContextVar[list[bool] | None] = ContextVar("ferrule.captured", default=None)
"""While a dynamic provider is being pickled, whether each output that it has captured is secret."""

_NOT_A_STRING = (
    "An Output was turned into a string, but its value is not there yet. Build the text with Output.format, "
    "Output.concat or apply."
)


@functools.cache
def _official_text() -> str:
    """The official SDK's text for ``str(output)``. States hold it, so any other text would be a diff."""
    import subprocess

    script = "import json, pulumi; print(json.dumps(str(object.__new__(pulumi.Output))))"
    # It runs outside the project's folder, whose files could shadow the modules that it imports.
    asked = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=sys.prefix)
    # The core recognises this text by its first words.
    fallback = f"Calling __str__ on an Output gives no value. {_NOT_A_STRING}"
    return fallback if asked.returncode else json.loads(asked.stdout.splitlines()[-1])


class Output(Cell, Generic[T_co]):
    """A value that arrives later, with the resources it came from and whether it is secret.

    Reading an attribute or an item of an output gives an output of that attribute or item.

    :param resources: The resources that the value depends on.
    :param future: The value.
    :param is_known: Whether the value is known, which in a preview it may not be.
    :param is_secret: Whether the value is secret.
    """

    _sent_as = ValueKind.Output

    @versioned
    def __init__(
        self,
        resources: Awaitable[set[Resource]] | set[Resource],
        future: Awaitable[T_co],
        is_known: Awaitable[bool],
        is_secret: Awaitable[bool] | None = None,
    ) -> None:
        async def collect() -> Data:
            sources = resources if isinstance(resources, set) else await resources
            nodes = frozenset(resource._ferrule for resource in sources)
            return data(await future, await is_known, is_secret is not None and await is_secret, nodes)

        self._track(Run.current().scheduler)._follow(collect(), lambda collected: collected)
        self._owner.pending[self] = caller()

    def apply(self, func: Callable[[T_co], Input[U]], run_with_unknowns: bool = False) -> Output[U]:
        """Returns an output of ``func(value)``, which keeps this one's dependencies and secrecy.

        :param func: Runs once the value is there. It may return another output or an awaitable.
        :param run_with_unknowns: Run ``func`` even when a preview does not know the value.
        """
        result = unsettled(func)
        context = copy_context()

        def action(state: State) -> None:
            if not isinstance(state, tuple):
                return result._settle(state)
            value, known, secret, sources = state
            if not known:
                if not run_with_unknowns:
                    return result._settle((None, False, secret, sources))
                if not contains_unknowns(value):
                    value = UNKNOWN
            if sources and next(iter(sources)).run.is_offline:
                context.run(lambda: APPLY_SOURCES.set(APPLY_SOURCES.get() | sources))
            try:
                context.run(lambda: result._adopt(func(value), secret, sources))
            except BaseException as error:
                result._settle(as_failure(error, secret))

        self._mark_handled()
        result._after(self, action)
        return result

    @versioned
    def recover(self, func: Callable[[Exception], Input[U]]) -> Output[T_co | U]:
        """Returns an output of this value or, if computing it failed, of ``func(error)``."""
        result = unsettled(func)
        context = copy_context()

        def action(state: State) -> None:
            if not isinstance(state, Exception):
                return result._settle(state)
            try:
                result._after(context.run(lambda: Output.from_input(func(state))), result._settle)
            except BaseException as error:
                result._settle(as_failure(error))

        self._mark_handled()
        result._after(self, action)
        return result

    def __getattr__(self, item: str) -> Output[Any]:
        if item.startswith("__") or item in Cell.__slots__:
            raise AttributeError(f"An Output doesn't pass {item} on to its value; read that inside apply")
        return self.apply(lambda value: UNKNOWN if isinstance(value, Unknown) else getattr(value, item), True)

    def __getitem__(self, key: Any) -> Output[Any]:
        whole: Output[Any] = self
        return whole.apply(lambda value: UNKNOWN if isinstance(value, Unknown) else value[key], True)

    def __iter__(self) -> NoReturn:
        raise TypeError(
            "An Output has no items yet, so it is not iterable. Loop over its value inside apply."
        )

    def __str__(self) -> str:
        if os.getenv("PULUMI_ERROR_OUTPUT_STRING", "").lower() in ("1", "true"):
            raise TypeError(_NOT_A_STRING)
        report("output-as-text", _NOT_A_STRING.removesuffix("."))
        return _official_text()

    async def _wait(self) -> Data:
        if not isinstance(self._poll(), tuple):
            run = Run.current()
            if run.has_program and run.scheduler.is_on_other_thread:
                problem = "An Output can be awaited only in the program's own thread"
                raise RuntimeError(coded("invalid-use", problem))
            run.awaited[task := asyncio.current_task()] = self
            try:
                await run.scheduler.arrival(self)
            finally:
                run.awaited.pop(task, None)
        return outcome(self._state)

    def _block(self) -> Data:
        _sync_await(Run.current().scheduler.arrival(self))
        return outcome(self._state)

    async def future(self, with_unknowns: bool | None = None) -> T_co | None:
        """Waits for the value. One with unknown parts gives ``None``, unless ``with_unknowns`` is set."""
        value: T_co = (await self._wait())[0]
        return value if with_unknowns or not contains_unknowns(value) else None

    async def is_known(self) -> bool:
        """Waits for the value, and tells whether it is known."""
        return (await self._wait())[1]

    async def is_secret(self) -> bool:
        """Waits for the value, and tells whether it is secret."""
        return (await self._wait())[2]

    async def resources(self) -> set[Resource]:
        """Waits for the value, and returns the resources that it depends on."""
        return {node.resource for node in (await self._wait())[3]}

    def get(self) -> T_co:
        """Gives the value inside a dynamic provider that captured this output, and fails anywhere else."""
        problem = "Output.get works only inside a dynamic provider. In a program, read the value with apply"
        raise Exception(coded("invalid-use", problem))

    # Generated provider packages await these.
    _future = property(lambda self: self.future(True))
    _is_known = property(is_known)
    _is_secret = property(is_secret)
    _resources = property(resources)

    @property
    async def _data(self) -> SimpleNamespace:
        value, known, secret, _ = await self._wait()
        return SimpleNamespace(
            value=value, is_known=known, is_secret=secret, resources=await self.resources()
        )

    def __getstate__(self) -> dict[str, Any]:
        if (captured := CAPTURED.get()) is None:
            problem = "An Output can't be pickled or copied, except as part of a dynamic provider"
            raise Exception(coded("invalid-use", problem))
        value, known, secret, _ = self._block()
        captured.append(secret)
        return {"value": value if known else None}

    @overload
    @staticmethod
    def from_input(val: Output[U]) -> Output[U]: ...
    @overload
    @staticmethod
    def from_input(val: Input[U]) -> Output[U]: ...
    @staticmethod
    def from_input(val: Any) -> Output[Any]:
        """Returns an output of ``val``, with every output and awaitable inside it replaced by its value."""
        lifted = _lift(val)
        return lifted if isinstance(lifted, Output) else settled(data(lifted, True, False, NO_SOURCES))

    @staticmethod
    @versioned
    def secret(val: Input[U]) -> Output[U]:
        """Returns an output of ``val`` that is encrypted in state and hidden in the CLI's output."""
        return with_secrecy(Output.from_input(val), True)

    @staticmethod
    @versioned
    def unsecret(val: Output[U]) -> Output[U]:
        """Returns an output of the same value that is not secret."""
        return with_secrecy(val, False)

    @overload
    @staticmethod
    def all(*args: Input[Any]) -> Output[list[Any]]: ...  # type: ignore[overload-overlap]
    @overload
    @staticmethod
    def all(**kwargs: Input[Any]) -> Output[dict[str, Any]]: ...
    @staticmethod
    def all(*args: Input[Any], **kwargs: Input[Any]) -> Output[Any]:
        """Joins inputs into one output: a list of positional ones, or a dict of named ones."""
        if args and kwargs:
            raise ValueError(
                "Output.all gives a list or a dict, so pass every input by position or every one by name"
            )
        return _lift_values(kwargs, kwargs.values()) if kwargs else _lift_items(args)

    @staticmethod
    def concat(*args: Input[str]) -> Output[str]:
        """Joins strings, any of which may be an output."""
        return _described(Output.all(*args).apply("".join), "concat", args)

    @staticmethod
    def format(format_string: Input[str], *args: Input[object], **kwargs: Input[object]) -> Output[str]:
        """Like :meth:`str.format`, with outputs allowed in every place."""
        parts = _gather([_lift(format_string), Output.all(*args), _lift_values(kwargs, kwargs.values())])
        text = parts.apply(lambda part: part[0].format(*part[1], **part[2]))
        return _described(text, "format", (format_string, args, kwargs))

    @staticmethod
    def json_dumps(
        obj: Input[Any],
        *,
        skipkeys: bool = False,
        ensure_ascii: bool = True,
        check_circular: bool = True,
        allow_nan: bool = True,
        cls: type[json.JSONEncoder] | None = None,
        indent: int | str | None = None,
        separators: tuple[str, str] | None = None,
        default: Callable[[Any], Any] | None = None,
        sort_keys: bool = False,
        **kw: Any,
    ) -> Output[str]:
        """Like :func:`json.dumps`, for a value that may hold outputs at any depth."""
        kw.update(skipkeys=skipkeys, ensure_ascii=ensure_ascii, check_circular=check_circular)
        kw.update(allow_nan=allow_nan, indent=indent, separators=separators, sort_keys=sort_keys)

        def dump(value: Any) -> Input[str]:
            encoder = (cls or json.JSONEncoder)(default=default, **kw)
            fallback = encoder.default
            revealed: list[Output[Any]] = []

            # A custom encoder can return outputs that were hidden inside the user's objects.
            def reveal(item: Any) -> Any:
                if default or not isinstance(item, Output):
                    return fallback(item)
                revealed.append(item)
                inner, known, _, _ = item._block()
                return inner if known else None

            encoder.default = reveal  # type: ignore[method-assign, assignment]
            text = encoder.encode(value)
            return _gather(revealed).apply(lambda _: text) if revealed else text

        return _described(Output.from_input(obj).apply(dump), "json", (obj, cls, default, kw))

    @staticmethod
    def json_loads(
        s: Input[str | bytes | bytearray],
        *,
        cls: type[json.JSONDecoder] | None = None,
        object_hook: Callable[[dict[Any, Any]], Any] | None = None,
        parse_float: Callable[[str], Any] | None = None,
        parse_int: Callable[[str], Any] | None = None,
        parse_constant: Callable[[str], Any] | None = None,
        object_pairs_hook: Callable[[list[tuple[Any, Any]]], Any] | None = None,
        **kwds: Any,
    ) -> Output[Any]:
        """Like :func:`json.loads`, for text that may be an output."""
        kwds.update(cls=cls, object_hook=object_hook, object_pairs_hook=object_pairs_hook)
        kwds.update(parse_float=parse_float, parse_int=parse_int, parse_constant=parse_constant)
        text: Output[Any] = Output.from_input(s)
        return text.apply(lambda value: json.loads(value, **kwds))


hints.SCOPE["Output"] = Output


@versioned
def deferred_output() -> tuple[Output[T], Callable[[Output[T]], None]]:
    """Returns an output, and a function that later ties it to the output that supplies its value."""
    position, is_tied = caller(), False

    def resolve(source: Output[T]) -> None:
        nonlocal is_tied
        if is_tied:
            problem = f"The deferred output at {position} has been resolved already; call its resolver once"
            raise Exception(coded("invalid-use", problem))
        is_tied = True
        result._owner.pending[result] = position
        result._after(source, result._settle)

    result = unsettled(Deferral(position, resolve))
    return result, resolve


def settled(state: Data) -> Output[Any]:
    """Makes an output whose data is already there."""
    output: Output[Any] = object.__new__(Output)
    output._state = state
    return output


def unsettled(origin: object = None) -> Output[Any]:
    """Makes a pending output that the run waits for. ``origin`` describes it if it never settles."""
    return object.__new__(Output)._track(Run.current().scheduler, origin)


def from_awaitable(awaitable: Awaitable[T] | Coroutine[Any, Any, T]) -> Output[T]:
    """Makes an output of an awaitable's result, without resolving any outputs inside the result."""
    output = unsettled(None if hasattr(awaitable, "cr_frame") else caller())
    output._adopt(awaitable, False, NO_SOURCES)
    return output


def with_secrecy(source: Output[T], secret: bool) -> Output[T]:
    """Makes an output that differs from ``source`` only in being secret or not."""
    run = Run.current()

    def changed(state: Data) -> Data:
        if not secret:
            note_unsecret(run, state[0])
        return (state[0], state[1], secret, state[3])

    if isinstance(state := source._state, tuple):
        return settled(changed(state))
    result = unsettled()
    result._after(source, lambda it: result._settle(changed(it) if isinstance(it, tuple) else it))
    return result


def _described(text: Output[str], operation: str, operands: tuple[Any, ...]) -> Output[str]:
    """Returns ``text``, with what the simulator needs to compare it while it is unknown."""
    if not Run.current().is_offline:
        return text
    result = unsettled()
    template.describe(result, text, operation, operands)
    return result


def _gather(parts: list[Any], build: Callable[[list[Any]], Any] = list) -> Output[Any]:
    """Makes an output of ``build(values)``, from parts that are outputs or plain values."""
    cells = [part for part in parts if isinstance(part, Output)]
    if not cells:
        return settled(data(build(parts), True, False, NO_SOURCES))
    result = unsettled()

    def join() -> None:
        known, secret = True, False
        states: list[Any] = [cell._state for cell in cells]
        for state in states:
            if not isinstance(state, tuple):
                return result._settle(state)
            known &= state[1]
            secret |= state[2]
        values = [part._state[0] if isinstance(part, Output) else part for part in parts]  # type: ignore[index]
        result._settle(data(build(values), known, secret, NO_SOURCES.union(*[state[3] for state in states])))

    result._after_all(cells, join)
    return result


def _lift_items(items: tuple[Any, ...]) -> Output[Any]:
    """Makes an output of a list. The usual case, outputs of scalars, takes a shortcut."""
    cells = [item for item in items if type(item) not in SCALARS]
    if not cells or not all(isinstance(cell, Output) for cell in cells):
        return _gather([_lift(item) for item in items])
    result, context = unsettled(), copy_context()

    def join() -> None:
        states = [cell._state for cell in cells]
        if not all(type(state) is tuple and state[1] and type(state[0]) in SCALARS for state in states):
            gathered = _gather([context.run(_lift, item) for item in items])
            gathered._mark_handled()
            return result._after(gathered, result._settle)
        values = [item if type(item) in SCALARS else item._state[0] for item in items]
        sources = NO_SOURCES.union(*[state[3] for state in states])
        result._settle((values, True, any(state[2] for state in states), sources))

    for cell in cells:
        cell._mark_handled()
    result._after_all(cells, join)
    return result


def _lift_values(
    keys: Iterable[Any], values: Iterable[Any], ancestors: Ancestors | None = None
) -> Output[Any]:
    parts = [_lift(value, ancestors) for value in values]
    return _gather(parts, lambda resolved: dict(zip(keys, resolved, strict=True)))


def _lift(value: Any, outer: Ancestors | None = None) -> Any:
    """Returns an output of ``value`` with all outputs inside it resolved. A leaf is returned as it is."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if isinstance(value, Output):
        return value.apply(lambda inner: _lift(inner, outer), True)
    outer = outer or Ancestors()
    if outer.is_inside(value) or outer.is_too_deep:
        return value
    if (lifted := outer.recall(value)) is not None:
        return lifted
    ancestors = Ancestors(outer, value)
    if hasattr(kind, "_pulumi_input_type"):
        fields = vars(value)
        lifted = _lift_values(list(fields), fields.values(), ancestors).apply(
            lambda resolved: kind(**resolved)
        )
    elif isinstance(value, dict) and value:
        # The dict's entries are read now, but their contents only after the caller has yielded.
        values = list(value.values())
        lifted = _gather([_lift(key) for key in value]).apply(
            lambda keys: _lift_values(keys, values, ancestors)
        )
    elif isinstance(value, (list, tuple)) and value:
        items = _gather([_lift(item, ancestors) for item in value])
        lifted = items if isinstance(value, list) else items.apply(tuple)
    else:
        return _lift(from_awaitable(value), ancestors) if is_awaitable(value) else value
    return ancestors.remember(value, lifted)
