"""Takes a declared resource's inputs and options to the core."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._native import Values
from .._values import hints
from .._values.cell import with_note
from .jobs import Job
from .node import Node


class Registration(Job):
    """A declared resource whose inputs have yet to be sent. The program may change them until it yields."""

    def __init__(self, node: Node, props: Any, input_type: type | None, options: dict[str, Any]) -> None:
        super().__init__(node.run)
        self.node, self._input_type, self._props, self._options = node, input_type, props, options

    def read(self) -> list[Values]:
        props, options, resource = self._props, self._options, self.node.resource
        del self._props, self._options
        translate = None if self._input_type else self.node.translation("translate_input_property")
        if translate:
            for name in ("ignore_changes", "replace_on_changes", "additional_secret_outputs"):
                _rename(options, name, translate)
        elif self._input_type and "additional_secret_outputs" in options:
            names = hints.wire_names(type(resource))
            _rename(options, "additional_secret_outputs", lambda name: names.get(name, name))
        inputs = Values(props, self._input_type, translate)
        return [inputs, self.run.host.encode_options(options, f"{resource._type}_{resource._name}")]

    def send(self, *parts: Values) -> None:
        inputs, options = parts
        node = self.node
        try:
            self.run.core.register(node.id, inputs, options, type(node.resource))
        except Exception as error:
            self.run.errors.append(error)
        if inputs.met_resource or vars(node.resource).get("_remote"):
            node.decode_all()

    def fail(self, error: BaseException) -> None:
        self.node.error = error
        subject = self.run.core.fail(self.node.id, "it was not registered, because of this error")
        if error not in self.run.errors:
            self.run.errors.append(with_note(error, subject))

    def holdup(self) -> str:
        """Names the input or option that is being waited for."""
        entries = zip(("input", "option"), self.parts or (), strict=False)
        named = (f"the {kind} `{part.next_key}`" for kind, part in entries if part.next_key)
        return next(named, "an input or option")


def _rename(options: dict[str, Any], option: str, rename: Callable[[str], str]) -> None:
    names = options.get(option)
    if isinstance(names, Sequence):
        names = [names] if isinstance(names, str) else names
        options[option] = [rename(name) if isinstance(name, str) else name for name in names]
