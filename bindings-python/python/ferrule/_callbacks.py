"""Runs the program's transforms, hooks, migrations and mocks when the core asks for one."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _hooks
from ._cell import State, as_failure, is_awaitable
from ._decoding import is_rpc_secret
from ._encoding import Errand
from ._generated_options import KINDS
from ._invoke import InvokeOptions, InvokeTransformArgs
from ._mocks import MockCallArgs, MockMonitor, MockResourceArgs
from ._native import Payload, Values
from ._options import Alias, CustomTimeouts, ResourceOptions, ResourceTransformArgs, StateMigrationArgs
from ._output import Output, from_awaitable
from ._registration import encode_options, given_options
from ._resource import DependencyProviderResource, DependencyResource

if TYPE_CHECKING:
    from ._session import Session


def _alias(described: Any) -> Any:
    if isinstance(described, str):
        return described
    return Alias(**{"type_" if part == "type" else part: value for part, value in described.items()})


_REVIVERS: dict[str, Callable[[Any], Any]] = {
    "Resource": DependencyResource,
    "Resources": lambda urns: [DependencyResource(urn) for urn in urns],
    "Dependencies": lambda urns: [DependencyResource(urn) for urn in urns],
    "Provider": DependencyProviderResource,
    "Providers": lambda references: {key: DependencyProviderResource(it) for key, it in references.items()},
    "Aliases": lambda aliases: [_alias(alias) for alias in aliases],
    "Timeouts": lambda timeouts: CustomTimeouts(**timeouts),
    "Hooks": _hooks.from_names,
}


def _options(described: dict[str, Any]) -> dict[str, Any]:
    return {name: _REVIVERS.get(KINDS[name], lambda it: it)(value) for name, value in described.items()}


def _hook_arguments(args: dict[str, Any], *left_out: str) -> dict[str, Any]:
    def shown(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {
            key: Output.secret(it["value"]) if is_rpc_secret(it) else it for key, it in value.items()
        } or None

    return {name: shown(value) for name, value in args.items() if name not in left_out}


class _Call:
    """One call. Each public method handles the kind of its name, and ends in exactly one answer."""

    def __init__(self, session: Session, ticket: int, kind: str, function: Any) -> None:
        self._session, self._ticket, self._kind, self._function = session, ticket, kind, function

    def transform(self, args: dict[str, Any]) -> None:
        opts = ResourceOptions(**_options(args["options"]))
        result = self._function(
            ResourceTransformArgs(args["custom"], args["type"], args["name"], args["inputs"], opts)
        )
        self._after(result, lambda it: self._transformed(it and it.props, it, args["name"]))

    def invoke_transform(self, args: dict[str, Any]) -> None:
        opts = InvokeOptions(**_options(args["options"]))
        result = self._function(InvokeTransformArgs(args["token"], args["args"], opts))
        self._after(result, lambda it: self._transformed(it and it.args, it, ""))

    def hook(self, args: dict[str, Any]) -> None:
        result = self._function(
            _hooks.ResourceHookArgs(**_hook_arguments(args, "failed_operation", "errors"))
        )
        self._after(result, lambda _: self._answer("done"))

    def error_hook(self, args: dict[str, Any]) -> None:
        result = self._function(_hooks.ErrorHookArgs(**_hook_arguments(args, "new_outputs")))
        self._after(result, lambda retry: self._answer("retry", retry))

    def migration(self, args: dict[str, Any]) -> None:
        def migrated(result: Any) -> None:
            if result is None:
                return self._answer("done")
            self._answer("migrated", (json.dumps(result.new_state), result.successors or {}))

        self._after(self._function(StateMigrationArgs(args["urn"], json.loads(args["old_state"]))), migrated)

    def mock_resource(self, args: dict[str, Any]) -> None:
        described, monitor = args["options"], self._session.monitor
        id_: str | None = None
        state = args["inputs"]
        if isinstance(monitor, MockMonitor):
            transforms = [self._session.functions[int(number)] for number in args["transforms"]]
            is_read = "id" in described
            resource = MockResourceArgs(
                args["type"],
                args["name"],
                args["inputs"],
                described.get("provider", ""),
                described.get("id" if is_read else "import_", ""),
                None if is_read else args["custom"],
                transforms,
                ResourceOptions(**_options(described), transforms=transforms or None),
            )
            id_, state = monitor.mocks.new_resource(resource)
            urn = monitor.make_urn(described.get("parent", ""), args["type"], args["name"])
            monitor.resources[urn] = MockMonitor.ResourceRegistration(urn, id_, state)
        self._encode(
            lambda: [Values(state or {})], lambda values: self._answer("mocked", (id_ or "", values))
        )

    def mock_call(self, args: dict[str, Any]) -> None:
        monitor = self._session.monitor
        if not isinstance(monitor, MockMonitor):
            raise RuntimeError("there is no engine to ask; run the program with the Pulumi CLI, or set mocks")
        result: Any = monitor.mocks.call(
            MockCallArgs(args["token"], args["args"], args["options"].get("provider", ""))
        )
        values, failures = (result, None) if isinstance(result, dict) else result
        rejected = [(name, reason) for name, reason in failures or ()]
        self._encode(lambda: [Values(values)], lambda encoded: self._answer("returned", (encoded, rejected)))

    def _transformed(self, inputs: Any, result: Any, name: str) -> None:
        if result is None:
            return self._answer("done")

        def read() -> list[Values]:
            options = (
                []
                if result.opts is None
                else [encode_options(self._session, given_options(result.opts), name)]
            )
            return [Values(inputs), *options]

        self._encode(read, lambda values, options=None: self._answer("transformed", (values, options)))

    def _after(self, result: Any, then: Callable[[Any], None]) -> None:
        if not is_awaitable(result):
            return then(result)

        def resume(state: State) -> None:
            self._guard(then, state[0]) if isinstance(state, tuple) else self._fail(state)

        cell = from_awaitable(_contained(result))
        cell._hand_over()
        cell._then(resume)

    def _encode(self, read: Callable[[], list[Values]], send: Callable[..., None]) -> None:
        Errand(self._session, read, send, self._fail).advance()

    def _guard(self, step: Callable[[Any], None], argument: Any) -> None:
        try:
            step(argument)
        except BaseException as error:
            self._fail(as_failure(error))

    def _answer(self, kind: str, detail: Any = None) -> None:
        self._session.runtime.answer(self._ticket, kind, detail)
        self._session.unanswered -= 1

    def _fail(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        users = [frame for frame in frames if not frame.filename.startswith(_PACKAGE_FOLDER)]
        text = f"{str(error) or type(error).__name__}\n{''.join(traceback.format_list(users))}".rstrip()
        if self._kind.startswith("mock"):
            self._session.raised[text] = error
        self._answer("failed", text.encode(errors="replace").decode())


_PACKAGE_FOLDER = __file__.removesuffix("_callbacks.py")


async def _contained(awaitable: Any) -> Any:
    """Keeps an exit inside a coroutine from tearing down the event loop."""
    try:
        return await awaitable
    except SystemExit as error:
        raise as_failure(error) from error


def answer(session: Session, ticket: int, kind: str, function: int | None, args: Payload) -> None:
    """Calls a function for the core, and gives it the outcome."""
    call = _Call(session, ticket, kind, None if function is None else session.functions[function])
    call._guard(lambda payload: getattr(call, kind)(payload.read(session.decoder)), args)
