"""Takes a resource from its constructor to the core."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence, Set, ValuesView
from typing import TYPE_CHECKING, Any

from . import _hints, _hooks
from ._cell import with_note
from ._encoding import Job
from ._generated_options import KINDS
from ._loop import SCHEDULER
from ._native import Values, is_private
from ._node import Node, overridden
from ._output import Output
from ._position import Position, caller
from ._session import Session, current

if TYPE_CHECKING:
    from ._options import ResourceOptions
    from ._resource import Resource

_FLAGS = {name for name, kind in KINDS.items() if kind == "Flag"}
_NAME_LISTS = {name for name, kind in KINDS.items() if kind in ("Paths", "Names")}
_FUNCTIONS = {name for name, kind in KINDS.items() if kind in ("Transforms", "Migrations")}
_LATE_PROVIDER = (
    "the option provider is an Output, which is ignored; pass a provider resource, or make this one in apply"
)
_NOTHING_INHERITED: Any = (None, None, (), None, None)


def given_options(opts: Any) -> dict[str, Any]:
    """Returns a shallow copy of the options that are set and that the core is to see."""
    options = {name: value for name, value in vars(opts).items() if value is not None and name in KINDS}
    options.pop("transformations", None)
    for name in _FLAGS:
        if type(options.get(name)) is int:
            options[name] = bool(options[name])
    for name in _NAME_LISTS & options.keys():
        if type(options[name]) is not list and isinstance(options[name], (Set, ValuesView)):
            options[name] = list(options[name])
    return options


def encode_options(session: Session, options: dict[str, Any], hook_prefix: str) -> Values:
    """Replaces the functions among some options with their numbers and names, and starts encoding them."""
    for name in _FUNCTIONS:
        if name in options:
            options[name] = [session.number(function) for function in options[name]]
    if "hooks" in options:
        options["hooks"] = _hooks.names(options["hooks"], hook_prefix)
    if isinstance(options.get("providers"), Sequence):
        options["providers"] = {provider.package: provider for provider in options["providers"]}
    return Values(options, in_options=True)


class Registration(Job):
    """A declared resource whose inputs have yet to be sent.

    The program may change them until it yields. They go sooner only if nothing else can reach them.
    """

    def __init__(self, node: Node, props: Any, input_type: type | None, options: dict[str, Any]) -> None:
        super().__init__(node.session)
        self.node, self.input_type = node, input_type
        self.held = [props, options]

    def read(self) -> list[Values]:
        props, options = self.held
        self.held.clear()
        resource = self.node.resource
        translate = None if self.input_type else overridden(resource, "translate_input_property")
        if translate:
            for name in ("ignore_changes", "replace_on_changes", "additional_secret_outputs"):
                _rename(options, name, translate)
        elif self.input_type and "additional_secret_outputs" in options:
            names = _hints.wire_names(type(resource))
            _rename(options, "additional_secret_outputs", lambda name: names.get(name, name))
        inputs = Values(props, self.input_type, translate)
        return [inputs, encode_options(self.session, options, f"{resource._type}_{resource._name}")]

    def send(self, *parts: Values) -> None:
        inputs, options = parts
        node = self.node
        try:
            self.session.runtime.register(node.id, inputs, options, type(node.resource))
        except Exception as error:
            self.session.errors.append(error)
        if inputs.met_resource or vars(node.resource).get("_remote"):
            node.decode_all()

    def fail(self, error: BaseException) -> None:
        self.node.error = error
        subject = self.session.runtime.fail(self.node.id, "it was not registered, because of this error")
        if error not in self.session.errors:
            self.session.errors.append(with_note(error, subject))


def _rename(options: dict[str, Any], option: str, rename: Any) -> None:
    names = options.get(option)
    if isinstance(names, Sequence):
        names = [names] if isinstance(names, str) else names
        options[option] = [rename(name) if isinstance(name, str) else name for name in names]


def begin(
    resource: Resource,
    custom: bool,
    remote: bool,
    props: Mapping[str, Any],
    input_type: type | None,
    opts: ResourceOptions | None,
    package_ref: Any,
) -> None:
    """Declares a resource, gives it its outputs, and holds its registration."""
    session, position = current(), caller(type(resource))
    if SCHEDULER.home not in (None, threading.get_ident()):
        raise _refuse_thread(session, resource, position)
    previous, session.newest = session.newest, None
    if previous and previous.held and is_private(previous.held):
        previous.advance()

    options = given_options(opts) if opts else {}
    has_late_provider = isinstance(options.get("provider"), Output)
    if has_late_provider:
        del options["provider"]
    inherited = _take_inherited(session, options) if options else _NOTHING_INHERITED
    if package_ref is not None:
        options["package_ref"] = package_ref
    id_ = session.runtime.declare(resource._type, resource._name, custom, remote, inherited, position)
    node = resource._ferrule = Node(session, id_, resource)
    node.custom, node.typed = custom, input_type is not None
    node.parent, node.is_read = inherited[0], "id" in options
    if has_late_provider:
        session.runtime.warn(id_, _LATE_PROVIDER)
    session.newest = Registration(node, props, input_type, options)
    session.newest.start()
    node.expose(("urn", "id") if custom else ("urn",))
    node.expose(props)


def _refuse_thread(session: Session, resource: Resource, position: Position) -> Exception:
    error = RuntimeError(
        f'resource "{resource._name}" ({resource._type}) at {position}: it was made in another thread. '
        "Let threads compute values, and make resources in the program's own thread."
    )
    session.errors.append(error)
    return error


def _take_inherited(session: Session, options: dict[str, Any]) -> Any:
    """Moves the options that children inherit into the form that a declaration takes."""

    def number(name: str, resource: Any) -> int | None:
        if resource is None:
            return None
        node = getattr(resource, "__dict__", {}).get("_ferrule")
        if node is None:
            kind = "a resource" if name == "parent" else "a provider resource"
            found = type(resource).__name__
            raise TypeError(f"the option {name} expected {kind} whose constructor has run, but got {found}")
        return node.id_in(session)

    providers = options.pop("providers", None) or ()
    if not isinstance(providers, (Mapping, Sequence)):
        raise TypeError(f"the option providers expected a list or a dict, but got {type(providers).__name__}")
    keyed = providers.items() if isinstance(providers, Mapping) else [(None, it) for it in providers]
    descendants = None
    if "descendants" in options:
        descendants = Values({"descendants": options.pop("descendants")})
        if descendants.advance(Job(session)):
            raise TypeError("the option descendants expected plain values, but got an Output")
    return (
        number("parent", options.pop("parent", None)),
        number("provider", options.pop("provider", None) or None),
        [(key, number("providers", provider)) for key, provider in keyed if provider is not None],
        options.pop("protect") if isinstance(options.get("protect"), bool) else None,
        descendants,
    )
