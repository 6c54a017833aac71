"""Ties a resource object to its record in the core, and reads its outputs when they are asked for."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _hints
from ._cell import Cell, Data, State, as_failure, data, with_note
from ._loop import _sync_await
from ._output import Output

if TYPE_CHECKING:
    from ._resource import Resource
    from ._session import Session


class Node:
    """What Ferrule keeps about one resource."""

    custom = True
    typed = False
    is_read = False
    parent: int | None = None
    error: BaseException | None = None
    _is_settled = False
    _readers: dict[Cell, None] | None = None
    _decoded: dict[str, tuple[Data, bool]] | None = None

    def __init__(self, session: Session, id_: int, resource: Resource) -> None:
        self.session, self.id, self.resource = session, id_, resource
        session.nodes[id_] = self

    def expose(self, names: Any) -> None:
        """Gives the resource an output for each name. None of them costs more until it is read."""
        attributes, new = vars(self.resource), object.__new__
        for name in names:
            output = attributes[name] = new(Output)
            output._node = self
            output._node_key = name

    def id_in(self, session: Session) -> int:
        """Returns this resource's number in a session. A test may use one that was made under other mocks."""
        if session is self.session:
            return self.id
        urn = _sync_await(self.resource.urn.future()) or ""
        if "::pulumi:providers:" in urn or "$pulumi:providers:" in urn:
            return session.runtime.adopt_provider(f"{urn}::{self.session.runtime.id(self.id) or ''}")
        return session.runtime.adopt(urn)

    def read(self, cell: Cell) -> State | None:
        """Returns the state of one of the resource's outputs, or has the cell settled later."""
        if not self._watch():
            self._readers = self._readers or {}
            self._readers[cell] = None
            return None
        try:
            return self.error or self._output(cell._node_key)
        except BaseException as error:
            return self.session.original(as_failure(error))

    def decode_all(self) -> None:
        """Has every output decoded on arrival, which fetches the resources that they refer to."""
        self._decoded = {}
        if self.session.runtime.watch(self.id):
            self.settle()

    def settle(self) -> None:
        """Acts on the news that the engine has answered."""
        self._is_settled = True
        if self._decoded == {}:
            try:
                for wire_name in self.session.runtime.output_names(self.id):
                    self._decode(wire_name)
            except Exception:
                self._decoded = None  # Whoever reads the output gets the error.
        readers, self._readers = self._readers or {}, None
        for cell in readers:
            cell._settle(cell._poll() or RuntimeError("a settled resource has an unsettled output"))

    def _watch(self) -> bool:
        if not self._is_settled and not self._readers:
            self._is_settled = self.session.runtime.watch(self.id)
        return self._is_settled

    def _decode(self, wire_name: str) -> tuple[Data, bool]:
        if self._decoded and wire_name in self._decoded:
            return self._decoded[wire_name]
        reply = self.session.runtime.output(self.id, wire_name)
        decoded = (self.session.data(reply), reply[4])
        if self._decoded is not None:
            self._decoded[wire_name] = decoded
        return decoded

    def _output(self, name: str) -> Data:
        runtime, itself = self.session.runtime, frozenset((self,))
        if name == "urn":
            return (runtime.urn(self.id), True, False, itself)
        if name == "id" and self.custom:
            id_ = runtime.id(self.id)
            return (id_ or (None if self.is_read else ""), id_ is not None, False, itself)

        cls, wire_name = type(self.resource), name
        rename = None if self.typed else overridden(self.resource, "translate_output_property")
        if self.typed:
            wire_name = _hints.wire_names(cls).get(name, name)
        elif rename:
            wire_name = next((key for key in runtime.output_names(self.id) if rename(key) == name), "")
        (value, known, secret, sources), from_input = self._decode(wire_name)
        if value is None:
            return (None, known, secret, sources | itself)
        field = _hints.fields(cls).get(wire_name)
        try:
            value = _hints.revive_quietly(value, field.hint() if field else Any, rename, secret)
        except (_hints.Mismatch, TypeError, ValueError) as error:
            if from_input and isinstance(error, _hints.Mismatch):
                return (None, known, secret, sources | itself)
            with_note(error, f"in the output {name} of {self.resource._name!r}")
            raise
        # An unknown inside an object that is no dict doesn't show, and doesn't count.
        return data(value, True, secret, sources | itself)


def overridden(resource: Resource, method: str) -> Callable[[str], str] | None:
    """Returns a resource's key translation, unless it is the base class's, which changes nothing."""
    bound = getattr(resource, method)
    return None if getattr(bound, "__module__", None) == "ferrule._resource" else bound
