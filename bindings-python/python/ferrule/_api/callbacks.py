"""Runs the program's transforms, hooks, migrations and mocks when the core asks for one."""

from __future__ import annotations

import asyncio
import json
import traceback
from collections.abc import Callable
from contextvars import copy_context
from typing import Any

from .._generated_constants import OPTION_KINDS
from .._native import Answer, Callback, CallbackRequest, Values, coded
from .._run.jobs import FunctionJob
from .._run.position import PACKAGE_FOLDER, position_of
from .._run.registration import DICT_ALIAS, has_dict_alias
from .._run.run import IN_HOOK, Run
from .._values.cell import State, as_failure, is_awaitable
from . import hooks
from .decoding import Decoder, is_rpc_secret
from .invoke import InvokeOptions, InvokeTransformArgs
from .options import (
    Alias,
    CustomTimeouts,
    ResourceOptions,
    ResourceTransformArgs,
    StateMigrationArgs,
    encode_options,
    given_options,
)
from .output import Output, from_awaitable
from .registry import classes_for
from .resource import DependencyProviderResource, DependencyResource
from .settings import MIGRATING

Fields = dict[str, Any]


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
    "Hooks": hooks.from_names,
}


def revive_options(described: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _REVIVERS.get(OPTION_KINDS[name], lambda it: it)(value) for name, value in described.items()
    }


def _hook_arguments(args: Fields) -> Fields:
    def shown(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {
            key: Output.secret(it["value"]) if is_rpc_secret(it) else it for key, it in value.items()
        } or None

    return {name: shown(value) for name, value in args.items()}


class _Call:
    """One callback request. Each public method handles one kind, and answers exactly once."""

    def __init__(self, run: Run, request: CallbackRequest) -> None:
        self._run, self._request = run, request
        self._function: Any = None if request.function is None else run.functions[request.function]
        self._classes: Callable[[], tuple[type, type] | None] | None = None

    def transform(
        self, type_: str, name: str, custom: bool, inputs: Fields, options: Fields, **_: Any
    ) -> None:
        self._is_about(type_, options.get("version", ""))
        opts = ResourceOptions(**revive_options(options))
        result = self._function(ResourceTransformArgs(custom, type_, name, inputs, opts))
        self._after(result, lambda it: self._transformed(it and it.props, it, name))

    def types(self, type_: str, version: str) -> None:
        self._is_about(type_, version)
        self._answer(Answer.done())

    def invoke_transform(self, token: str, args: Fields, options: Fields) -> None:
        result = self._function(InvokeTransformArgs(token, args, InvokeOptions(**revive_options(options))))
        self._after(result, lambda it: self._transformed(it and it.args, it, ""))

    def hook(self, failed_operation: str, errors: list[str], **args: Any) -> None:
        self._call_hook(hooks.ResourceHookArgs(**_hook_arguments(args)), lambda _: Answer.done())

    def error_hook(self, new_outputs: Fields | None, **args: Any) -> None:
        self._call_hook(hooks.ErrorHookArgs(**_hook_arguments(args)), lambda retry: Answer.retry(bool(retry)))

    def migration(self, urn: str, old_state: str) -> None:
        def migrated(result: Any) -> None:
            if result is None:
                return self._answer(Answer.done())
            self._answer(Answer.migrated(json.dumps(result.new_state), result.successors or {}))

        context = copy_context()
        context.run(MIGRATING.set, urn)
        result = context.run(self._function, StateMigrationArgs(urn, json.loads(old_state)))
        context.run(self._after, result, migrated)

    def mock_resource(self, **resource: Any) -> None:
        mock = getattr(self._run.settings.monitor, "_new_resource", None)
        id_, state = mock(self._run, **resource) if mock else (None, resource["inputs"])
        self._encode(lambda: [Values(state or {})], lambda values: Answer.mocked(id_ or "", values))

    def mock_call(self, **call: Any) -> None:
        if not (mock := getattr(self._run.settings.monitor, "_call", None)):
            problem = "there is no engine to ask; run the program with the Pulumi CLI, or set mocks"
            raise RuntimeError(coded("invalid-use", problem))
        values, failures = mock(**call)
        self._encode(lambda: [Values(values)], lambda encoded: Answer.returned(encoded, failures))

    def _call_hook(self, args: object, answer: Callable[[Any], Answer]) -> None:
        context = copy_context()
        context.run(IN_HOOK.set, True)
        context.run(self._after, context.run(self._function, args), lambda it: self._answer(answer(it)))

    def _waits_for(self, waiter: object) -> None:
        if self._request.kind == Callback.Transform:
            self._run.transforming[self._request] = (self._function, waiter)

    async def _contained(self, awaitable: Any) -> Any:
        """Keeps ``sys.exit`` in a coroutine from stopping the event loop."""
        self._waits_for(asyncio.current_task())
        try:
            return await awaitable
        except SystemExit as error:
            raise as_failure(error) from error

    def _is_about(self, type_: str, version: str) -> None:
        self._classes = lambda: self._run.classes.get((type_, version)) or classes_for(type_, version)

    def _transformed(self, inputs: Any, result: Any, name: str) -> None:
        if result is None:
            return self._answer(Answer.done())

        def read() -> list[Values]:
            opts = [] if result.opts is None else [result.opts]
            if any(has_dict_alias(getattr(it, "aliases", None)) for it in opts):
                self._run.core.report("ferrule-only", DICT_ALIAS, None, position_of(self._function))
            return [Values(inputs), *(encode_options(self._run, given_options(it), name) for it in opts)]

        self._encode(read, Answer.transformed)

    def _after(self, result: Any, then: Callable[[Any], None]) -> None:
        if not is_awaitable(result):
            return then(result)

        def resume(state: State) -> None:
            self.guard(lambda: then(state[0])) if isinstance(state, tuple) else self._fail(state)

        cell = from_awaitable(self._contained(result))
        cell._mark_handled()
        cell._then(resume, self._run.scheduler)

    def _encode(self, read: Callable[[], list[Values]], build: Callable[..., Answer]) -> None:
        job = FunctionJob(self._run, read, lambda *parts: self._answer(build(*parts)), self._fail)
        self._waits_for(job)
        job.advance()

    def guard(self, action: Callable[[], None]) -> None:
        try:
            action()
        except BaseException as error:
            self._fail(as_failure(error))

    def _answer(self, answer: Answer) -> None:
        self._run.transforming.pop(self._request, None)
        self._run.core.answer(self._request, answer, self._classes, position_of(self._function))
        self._run.unanswered -= 1

    def _fail(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        users = [frame for frame in frames if not frame.filename.startswith(PACKAGE_FOLDER)]
        text = f"{str(error) or type(error).__name__}\n{''.join(traceback.format_list(users))}".rstrip()
        if self._function is None:
            self._run.raised[text] = error
        self._answer(Answer.failed(text.encode(errors="replace").decode()))


_HANDLERS: dict[Callback, Callable[..., None]] = {
    Callback.Transform: _Call.transform,
    Callback.InvokeTransform: _Call.invoke_transform,
    Callback.Types: _Call.types,
    Callback.Hook: _Call.hook,
    Callback.ErrorHook: _Call.error_hook,
    Callback.Migration: _Call.migration,
    Callback.MockResource: _Call.mock_resource,
    Callback.MockCall: _Call.mock_call,
}


class ApiLayer(Decoder):
    """The services that a run needs from this package: callbacks, decoding and encoding of options."""

    def answer(self, request: CallbackRequest) -> None:
        """Calls one of the program's functions, and gives the core the result."""
        call = _Call(self.run, request)
        call.guard(lambda: _HANDLERS[request.kind](call, **request.arguments(self)))

    def encode_options(self, options: Fields, hook_prefix: str) -> Values:
        return encode_options(self.run, options, hook_prefix)
