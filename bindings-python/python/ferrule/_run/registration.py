"""Encodes a declared resource's inputs and options, and sends them to the core."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

from .._native import Values
from .._values import hints
from .._values.cell import SCALARS, Cell, with_note
from .jobs import DONE, Job
from .node import Node

_RELATED = ("aliases", "deleted_with", "replace_with")
_PATHS = ("ignore_changes", "replace_on_changes", "additional_secret_outputs")
DICT_ALIAS = "an alias is a dict, which the official SDK refuses; write `pulumi.Alias(name=...)`"


class Dependencies(Cell):
    """Settles when every resource that the option ``depends_on`` expands to is registered."""

    __slots__ = ()


class Registration(Job):
    """A declared resource whose inputs have yet to be sent.

    The program may go on changing its inputs and options, so each is read when the official SDK reads it.

    :param above: Its parent and its providers.
    """

    __slots__ = ("_above", "_input_type", "_options", "_props", "node")

    def __init__(
        self, node: Node, props: Any, input_type: type | None, options: dict[str, Any], above: Sequence[Node]
    ) -> None:
        super().__init__(node.run)
        self.node, self._props, self._input_type = node, props, input_type
        self._options, self._above = options, above

    @property
    def traces(self) -> bool:
        return self.run.is_offline

    def work(self) -> Iterator[Cell]:
        options, first, related = self._options, None, None
        if options.get("depends_on") == []:  # `ResourceOptions.merge` always leaves a list.
            del options["depends_on"]
        if "depends_on" in options or "package_ref" in options:
            first = Values(_take(options, "package_ref", "depends_on"), in_options=True)
            yield from self.encode(first)
            yield from self._dependencies(first)

        translate = None if self._input_type else self.node.translation("translate_input_property")
        inputs, self._props = Values(self._props, self._input_type, translate, awaits_resources=True), None
        yield from self.encode(inputs)

        # The core waits for the parent and providers anyway. Waiting here matters only for mutable options.
        if not SCALARS.issuperset(map(type, options.values())):
            self.reading = None
            for node in self._above:
                if (cell := node.unregistered()) is not None:
                    yield cell
            if not options.keys().isdisjoint(_RELATED):
                aliases = options.get("aliases")
                related = Values(_take(options, *_RELATED), in_options=True, awaits_resources=True)
                yield from self.encode(related)
                if has_dict_alias(aliases):
                    self.run.core.report("ferrule-only", DICT_ALIAS, self.node.id)
        rest = self._read_rest(translate)
        yield from self.encode(rest)
        for part in filter(None, (first, related)):
            rest.absorb(part)
        self._send(inputs, rest)

    def _read_rest(self, translate: Callable[[str], str] | None) -> Values:
        options, resource = self._options, self.node.resource
        if translate:
            for name in _PATHS:
                _rename(options, name, translate)
        elif self._input_type and "additional_secret_outputs" in options:
            names = hints.wire_names(type(resource))
            _rename(options, "additional_secret_outputs", lambda name: names.get(name, name))
        if "replacement_trigger" in options or "id" in options:  # Only these may wait, so they go last.
            options.update(_take(options, "replacement_trigger", "id"))
        return self.run.api.encode_options(options, f"{resource._type}_{resource._name}")

    def _dependencies(self, options: Values) -> Iterator[Cell]:
        run = self.run
        # The lock keeps another thread from taking the result before its handler is set.
        with run.lock:
            if (ticket := run.core.await_dependencies(self.node.id, options)) is None:
                return
            done = Dependencies()._track(run.scheduler)
            run.command(lambda: ticket, lambda _: run.scheduler.soon(done._settle, DONE))
        yield done

    def _send(self, inputs: Values, options: Values) -> None:
        node = self.node
        try:
            self.run.core.register(node.id, inputs, options, type(node.resource))
        except Exception as error:
            self.run.errors.append(error)
        if inputs.saw_resource or vars(node.resource).get("_remote"):
            node.decode_all()

    def fail(self, error: BaseException) -> None:
        self.node.error = error
        subject = self.run.core.fail(self.node.id, "it was not registered, because of this error")
        if error not in self.run.errors:
            self.run.errors.append(with_note(error, subject))

    def describe_wait(self) -> str:
        """Names the input or option that is being waited for."""
        values = self.reading
        if values and values.next_key:
            return f"the {'option' if values.in_options else 'input'} `{values.next_key}`"
        return "the option `depends_on`" if self.awaits_dependencies else "the parent or a provider"

    @property
    def awaits_dependencies(self) -> bool:
        return any(isinstance(need, Dependencies) for need in self._needs)


def has_dict_alias(aliases: object) -> bool:
    """Whether the option ``aliases`` holds a dict, as far as its outputs have settled."""

    def value(item: object) -> object:
        return item._state[0] if isinstance(item, Cell) and isinstance(item._state, tuple) else item

    items = value(aliases)
    return any(isinstance(value(it), Mapping) for it in (items if isinstance(items, Sequence) else [items]))


def _take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _rename(options: dict[str, Any], option: str, rename: Callable[[str], str]) -> None:
    names = options.get(option)
    if isinstance(names, (Sequence, Set, ValuesView)):
        names = [names] if isinstance(names, str) else names
        options[option] = [rename(name) if isinstance(name, str) else name for name in names]
