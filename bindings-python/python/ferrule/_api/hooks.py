"""Functions that the engine calls around a resource's operations."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._native import Runtime, coded, hook_name
from .._reference import versioned
from .diagnostics import attributes
from .settings import run_for

Properties = Mapping[str, Any] | None


@dataclass(eq=False)
class ResourceHookArgs:
    """A hook's arguments. Properties that don't apply to the event are ``None``; secrets are outputs."""

    urn: str
    id: str
    name: str
    type: str
    new_inputs: Properties = None
    old_inputs: Properties = None
    new_outputs: Properties = None
    old_outputs: Properties = None


@dataclass(eq=False)
class ErrorHookArgs:
    """An error hook's arguments, with the operation that failed and its errors, newest first."""

    urn: str
    id: str
    name: str
    type: str
    new_inputs: Properties = field(default=None, repr=False)
    old_inputs: Properties = field(default=None, repr=False)
    old_outputs: Properties = field(default=None, repr=False)
    failed_operation: str = ""
    errors: list[str] = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        self.errors = self.errors or []


ResourceHookFunction = Callable[[ResourceHookArgs], Awaitable[None] | None]
"""The function of a :class:`ResourceHook`. It fails by raising."""

ErrorHookFunction = Callable[[ErrorHookArgs], bool | Awaitable[bool]]
"""The function of an :class:`ErrorHook`. It returns whether to try the operation again."""


@versioned
@dataclass(eq=False)
class ResourceHookOptions:
    """Whether a hook runs in previews too, and whether its failure is only a warning."""

    on_dry_run: bool = False
    ignore_errors: bool = False


class _Named:
    def _register(self, name: str, func: Any) -> tuple[Runtime, int]:
        self.name, self.callback = name, func
        self.__doc__, self.__name__ = func.__doc__, getattr(func, "__name__", name)
        run = run_for("add a hook")
        return run.core, run.number(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"


@versioned
class ResourceHook(_Named):
    """A named hook. The name lets the engine call it for a resource that has left the program."""

    opts: ResourceHookOptions | None = None
    """Its options."""

    def __init__(
        self, name: str, func: ResourceHookFunction, opts: ResourceHookOptions | None = None
    ) -> None:
        self.opts, flags = opts, opts or ResourceHookOptions()
        attributes(flags, ResourceHookOptions.__dataclass_fields__.keys())
        core, number = self._register(name, func)
        core.add_hook(
            number, name, on_dry_run=bool(flags.on_dry_run), ignore_errors=bool(flags.ignore_errors)
        )

    def __call__(self, args: ResourceHookArgs) -> Awaitable[None] | None:
        return self.callback(args)


@versioned
class ErrorHook(_Named):
    """A function that the engine knows by ``name``, and calls when an operation fails."""

    def __init__(self, name: str, func: ErrorHookFunction) -> None:
        core, number = self._register(name, func)
        core.add_error_hook(number, name)

    def __call__(self, args: ErrorHookArgs) -> bool | Awaitable[bool]:
        return self.callback(args)


@versioned
def resource_hook(
    name: str, opts: ResourceHookOptions | None = None
) -> Callable[[ResourceHookFunction], ResourceHook]:
    """Turns the decorated function into a :class:`ResourceHook`."""
    return lambda func: ResourceHook(name, func, opts)


@versioned
def error_hook(name: str) -> Callable[[ErrorHookFunction], ErrorHook]:
    """Turns the decorated function into an :class:`ErrorHook`."""
    return lambda func: ErrorHook(name, func)


@versioned
@dataclass(eq=False)
class ResourceHookBinding:
    """The hooks of one resource, by event. Those for a deletion or an error must be named."""

    before_create: list[ResourceHook | ResourceHookFunction] | None = None
    after_create: list[ResourceHook | ResourceHookFunction] | None = None
    before_update: list[ResourceHook | ResourceHookFunction] | None = None
    after_update: list[ResourceHook | ResourceHookFunction] | None = None
    before_delete: list[ResourceHook] | None = None
    after_delete: list[ResourceHook] | None = None
    on_error: list[ErrorHook] | None = None

    @classmethod
    def merge(
        cls, bindings1: ResourceHookBinding | None, bindings2: ResourceHookBinding | None
    ) -> ResourceHookBinding:
        """Returns a binding with the hooks of both, the first one's first."""
        merged: dict[str, Any] = {}
        for bindings in (bindings1, bindings2):
            for event, hooks in _events(bindings).items():
                merged[event] = [*merged.get(event, ()), *hooks]
        return ResourceHookBinding(**merged)


def _events(binding: ResourceHookBinding | None) -> dict[str, list[Any]]:
    if binding is not None and not isinstance(binding, ResourceHookBinding):
        problem = f"the option hooks expected a ResourceHookBinding, but got {type(binding).__name__}"
        raise TypeError(coded("invalid-option", problem))
    events = attributes(binding, ResourceHookBinding.__dataclass_fields__.keys()) if binding else {}
    return {event: hooks for event, hooks in events.items() if hooks is not None}


def names(binding: ResourceHookBinding, prefix: str) -> dict[str, list[str]]:
    """Returns the hooks' names, by event. A plain function is registered under a generated name."""

    def name(event: str, place: int, hook: Any) -> str:
        if isinstance(hook, ErrorHook if event == "on_error" else ResourceHook):
            return hook.name
        generated = hook_name(prefix, event, place)
        if not callable(hook):
            raise ValueError(coded("invalid-option", f"the hooks for {event} must be ResourceHook instances"))
        return ResourceHook(generated, hook).name

    return {
        event: [name(event, *each) for each in enumerate(hooks)] for event, hooks in _events(binding).items()
    }


def from_names(events: dict[str, list[str]]) -> ResourceHookBinding:
    """Rebuilds the ``hooks`` option from hook names, for a transform or a mock to read."""
    binding = ResourceHookBinding()
    for event in vars(binding):
        first, second = event.split("_")
        hooks = []
        for name in events.get(first + second.title(), ()):
            hook: Any = object.__new__(ErrorHook if event == "on_error" else ResourceHook)
            hook.name, hook.callback, hook.opts = name, lambda _: None, None
            hooks.append(hook)
        setattr(binding, event, hooks)
    return binding
