"""The work of a resource's constructor: declare the resource, add its outputs and queue its registration."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._native import ResourceKind, Values, coded, escape
from .._run.jobs import encode_now
from .._run.node import Node
from .._run.position import Position, caller
from .._run.registration import Registration
from .._run.run import APPLY_SOURCES, IN_HOOK, PROCESS, Run
from .options import ResourceOptions, given_options
from .output import Output
from .rule_types import with_tokens

_INHERITED = frozenset(("parent", "provider", "providers", "protect", "descendants"))
_LATE_PROVIDER = (
    "the option provider is an Output, which is ignored; pass a provider resource, or make this one in apply"
)


def declare(
    run: Run,
    resource: Any,
    custom: bool,
    remote: bool,
    props: Mapping[str, Any],
    input_type: type | None,
    opts: ResourceOptions | None,
    package_ref: Any,
) -> None:
    """Adds a resource to a run. Its inputs and options are read only after the program has yielded."""
    position = caller(type(resource))
    if run.settings.monitor is None:
        PROCESS.refuse_outside_run(_subject(resource, position))
    elif run.has_program and run.scheduler.is_on_other_thread:
        advice = "Let threads compute values, and make resources in the program's own thread."
        problem = f"{_subject(resource, position)}: it was made in another thread. {advice}"
        error = RuntimeError(coded("invalid-use", problem))
        run.errors.append(error)
        raise error

    options = given_options(opts) if opts else {}
    has_late_provider = isinstance(options.get("provider"), Output)
    if has_late_provider:
        del options["provider"]
    above: list[Node] = []
    inherited = {} if _INHERITED.isdisjoint(options) else _take_inherited(run, options, above)
    if options and inherited.get("parent") is None and hasattr(run.root, "_ferrule"):
        above.append(run.root._ferrule)
    if package_ref is not None:
        options["package_ref"] = package_ref
    kind = ResourceKind.Custom if custom else ResourceKind.Remote if remote else ResourceKind.Component
    id_ = run.core.declare(resource._type, resource._name, kind, position, **inherited)
    node = resource._ferrule = Node(run, id_, resource)
    node.custom, node.typed = custom, input_type is not None
    node.parent, node.is_read = inherited.get("parent"), "id" in options
    if input_type and not node.is_read:
        run.classes[resource._type, resource._version or ""] = (type(resource), input_type)
    if run.is_offline:
        run.core.trace(id_, [source.id for source in APPLY_SOURCES.get() if source.run is run])
    if has_late_provider:
        run.core.report("wrong-provider", _LATE_PROVIDER, id_)
    # Reading an existing resource, by id or by URN, creates nothing that a later update could delete.
    if IN_HOOK.get() and not (node.is_read or "urn" in options):
        run.core.report("resource-in-hook", None, id_)
    Registration(node, props, input_type, options, tuple(above)).start()
    expose(node, ("urn", "id") if custom else ("urn",))
    expose(node, props)


def expose(node: Node, names: Iterable[str]) -> None:
    """Gives a resource an output attribute for each name. An output is decoded only when it is read."""
    attributes, new = vars(node.resource), object.__new__
    for name in names:
        output = attributes[name] = new(Output)
        output._state, output._node, output._key = None, node, name


def _subject(resource: Any, position: Position) -> str:
    return escape(f'resource "{resource._name}" ({resource._type}) at {position}')


def _take_inherited(run: Run, options: dict[str, Any], above: list[Node]) -> dict[str, Any]:
    """Removes the options that children inherit from ``options``, and returns them for the core.

    The parent and the providers are appended to ``above``.
    """

    def number(name: str, resource: Any) -> int:
        node = getattr(resource, "__dict__", {}).get("_ferrule")
        if node is None:
            kind = "a resource" if name == "parent" else "a provider resource"
            found = type(resource).__name__
            problem = f"the option {name} expected {kind} whose constructor has run, but got {found}"
            raise TypeError(coded("invalid-option", problem))
        above.append(node)
        return node.id_in(run)

    parent, provider = options.pop("parent", None), options.pop("provider", None)
    providers = options.pop("providers", None) or ()
    if not isinstance(providers, (tuple, Mapping, Sequence)):
        problem = f"the option providers expected a list or a dict, but got {type(providers).__name__}"
        raise TypeError(coded("invalid-option", problem))
    keyed = providers.items() if isinstance(providers, Mapping) else [(None, it) for it in providers]
    rules = with_tokens(options.pop("descendants", None))
    descendants = None if rules is None else Values({"descendants": rules})
    if descendants and not encode_now(run, descendants):
        problem = "the option descendants expected plain values, but got an Output"
        raise TypeError(coded("invalid-option", problem))
    return dict(
        parent=None if parent is None else number("parent", parent),
        provider=number("provider", provider) if provider else None,
        providers=[(key, number("providers", it)) for key, it in keyed if it is not None],
        protect=bool(options.pop("protect")) if isinstance(options.get("protect"), int) else None,
        descendants=descendants,
    )
