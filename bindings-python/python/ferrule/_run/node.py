"""Ties a resource object to its record in the core, and reads its outputs when they are asked for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._values import hints
from .._values.cell import Cell, Data, State, as_failure, data, with_note
from .run import Run


class Node:
    """What Ferrule keeps about one resource."""

    # `_decoded` may hold secrets, so it is a slot, which `vars` doesn't show.
    __slots__ = ("__dict__", "_decoded")

    custom = True
    typed = False
    is_read = False
    parent: int | None = None
    error: BaseException | None = None
    _is_settled = False
    _arrival: Cell | None = None
    _readers: dict[Cell, None] | None = None

    def __init__(self, run: Run, id_: int, resource: Any) -> None:
        self.run, self.id, self.resource = run, id_, resource
        self._decoded: dict[str, tuple[Data, bool]] | None = None
        run.nodes[id_] = self

    def id_in(self, run: Run) -> int:
        """Returns this resource's id in ``run``. A test may use a resource made under other mocks."""
        if run is self.run:
            return self.id
        urn = self.resource.urn._block()[0]
        if "::pulumi:providers:" in urn or "$pulumi:providers:" in urn:
            return run.core.adopt_provider(f"{urn}::{self.run.core.id(self.id) or ''}")
        return run.core.adopt(urn)

    def translation(self, method: str) -> Callable[[str], str] | None:
        """Returns one of the resource's key translations, if it overrides the base class's."""
        bound = getattr(self.resource, method)
        return None if getattr(bound, "_changes_nothing", False) is True else bound

    def read(self, cell: Cell) -> State | None:
        """Returns the state of one of the resource's outputs, or ``None`` and settles the cell later."""
        if not self._is_settled and not self._readers and self.run.core.watch(self.id):
            # The engine has answered already. Using that now would make the order of steps depend on timing.
            if self.run.scheduler.is_on_other_thread:
                self._is_settled = True
            else:
                self.run.scheduler.last(self.settle)
        if not self._is_settled:
            self._readers = self._readers or {}
            if cell not in self._readers:
                cell._owner, cell._waiters, self._readers[cell] = self.run.scheduler, None, None
            return None
        try:
            return self.error or self._output(cell._key)
        except BaseException as error:
            return self.run.original(as_failure(error, secret=True))

    def unregistered(self) -> Cell | None:
        """Returns a cell that settles when the resource is registered, or ``None`` if it already is."""
        if not self._is_settled and self._arrival is None:
            cell = self._arrival = Cell()
            cell._state, cell._node, cell._key = None, self, "urn"
            cell._poll()
        return None if self._is_settled else self._arrival

    def decode_all(self) -> None:
        """Decodes all outputs as soon as they arrive, which fetches the resources that they refer to."""
        self._decoded = {}
        if self.run.core.watch(self.id):
            self.settle()

    def settle(self) -> None:
        """Settles the outputs that are being waited for, now that the engine has answered."""
        self._is_settled = True
        if self._decoded == {}:
            try:
                for wire_name in self.run.core.output_names(self.id):
                    self._decode(wire_name)
            except Exception:
                self._decoded = None  # Whoever reads the output gets the error.
        readers, self._readers, self._arrival = self._readers or {}, None, None
        for cell in readers:
            cell._settle(cell._poll() or RuntimeError("a settled resource has an unsettled output"))

    def _decode(self, wire_name: str) -> tuple[Data, bool]:
        if self._decoded and wire_name in self._decoded:
            return self._decoded[wire_name]
        reply = self.run.core.output(self.id, wire_name)
        decoded = (self.run.data(reply), reply.from_input)
        if self._decoded is not None:
            self._decoded[wire_name] = decoded
        return decoded

    def wire_name(self, name: str) -> str:
        """Returns what the engine calls the output in the attribute ``name``, or nothing if it has none."""
        if self.typed:
            return hints.wire_names(type(self.resource)).get(name, name)
        if name not in ("id", "urn") and (rename := self.translation("translate_output_property")):
            return next((key for key in self.run.core.output_names(self.id) if rename(key) == name), "")
        return name

    def _output(self, name: str) -> Data:
        core, itself = self.run.core, frozenset((self,))
        if name == "urn":
            return (core.urn(self.id), True, False, itself)
        if name == "id" and self.custom:
            id_ = core.id(self.id)
            return (id_ or (None if self.is_read else ""), id_ is not None, False, itself)

        cls, wire_name = type(self.resource), self.wire_name(name)
        rename = None if self.typed else self.translation("translate_output_property")
        (value, known, secret, sources), from_input = self._decode(wire_name)
        if value is None:
            return (None, known, secret, sources | itself)
        field = hints.fields(cls).get(wire_name)
        try:
            value = hints.revive_hiding_secrets(value, field.hint() if field else Any, rename, secret)
        except (hints.Mismatch, TypeError, ValueError) as error:
            if from_input and isinstance(error, hints.Mismatch):
                return (None, known, secret, sources | itself)
            with_note(error, f"in the output {name} of {self.resource._name!r}")
            raise
        # An unknown inside an instance of an output class is not found, so the value counts as known.
        return data(value, True, secret, sources | itself)
