"""The base classes of all resources."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from .._native import ValueKind, Values, program_urn, split_urn
from .._reference import versioned
from .._run.jobs import FunctionJob
from .._run.node import Node
from .._run.run import Run
from .._values.cell import NO_SOURCES
from .._values.types import is_input_type
from .declaration import declare, expose
from .lifecycle import Edit, transform_in_process
from .options import ResourceOptions, ResourceTransformation
from .output import Input, Inputs, Output, settled
from .settings import get_project, get_stack, run_for

F = TypeVar("F", bound=Callable[..., Any])


def _changing_nothing(translation: F) -> F:
    vars(translation)["_changes_nothing"] = True
    return translation


class Resource:
    """Something that the engine manages. Subclass :class:`CustomResource` or :class:`ComponentResource`.

    Every key of ``props`` becomes an attribute that holds an :class:`Output`.

    :param t: The type token, such as ``aws:s3/bucket:Bucket``.
    :param name: The name, which is unique among resources of that type and parent type.
    :param custom: Whether a provider manages it.
    :param props: The inputs, as a mapping or an instance of an input class.
    :param opts: The options.
    :param remote: Whether a plugin constructs this component.
    :param dependency: Make only a reference to an existing resource, and register nothing.
    :param package_ref: The reference of its parameterized package.
    """

    _sent_as = ValueKind.Resource
    _ferrule: Node
    _transformations: list[ResourceTransformation]

    @versioned
    def __init__(
        self,
        t: str,
        name: str,
        custom: bool,
        props: Inputs | None = None,
        opts: ResourceOptions | None = None,
        remote: bool = False,
        dependency: bool = False,
        package_ref: Awaitable[str | None] | None = None,
    ) -> None:
        if dependency:
            self._transformations = []
            return
        run = run_for("make a resource")
        for what, text in (("type token", t), ("name", name)):
            if not isinstance(text, str) or not text:
                found = "empty text" if text == "" else type(text).__name__
                raise TypeError(f"A resource's {what} is part of its URN, so give plain text and not {found}")
        if opts is not None and not isinstance(opts, ResourceOptions):
            raise TypeError(
                f"The options of {name!r} are a {type(opts).__name__}; wrap them in ResourceOptions"
            )
        input_type = type(props) if is_input_type(type(props)) else None
        if input_type and not isinstance(props, dict):
            props = vars(props)
        elif props is None:
            props = {}
        elif not isinstance(props, Mapping):
            raise TypeError(
                f"The inputs of {name!r} are a {type(props).__name__}; give a dict or an args object"
            )

        above = opts.parent if opts and opts.parent is not None else run.root
        inherited = vars(above).get("_transformations") if isinstance(above, Resource) else None
        self._transformations = [*((opts and opts.transformations) or ()), *(inherited or ())]
        edits: list[Edit] = []
        if self._transformations:
            props, opts, edits = transform_in_process(self, t, name, props, opts or ResourceOptions(), remote)

        self._name, self._type = name, t
        self._version = opts.version if opts else None
        declare(run, self, bool(custom), bool(remote), props, input_type, opts, package_ref)
        for edit in edits:
            run.core.transformed(self._ferrule.id, *edit)

    @property
    def urn(self) -> Output[str]:
        """The name by which the engine knows this resource."""
        return self.__dict__["urn"]

    @property
    def pulumi_resource_type(self) -> str:
        """The type token."""
        return self._type

    @property
    def pulumi_resource_name(self) -> str:
        """The name that the program gave it."""
        return self._name

    def get_provider(self, module_member: str) -> ProviderResource | None:
        """Returns the provider that a child of the type ``module_member`` would inherit, if there is one."""
        node = self._ferrule
        return self._provider_with(node.run.core.provider_for(node.id, module_member))

    @_changing_nothing
    def translate_input_property(self, prop: str) -> str:
        """Returns the wire spelling of an input's key. A resource without types may override it."""
        return prop

    @_changing_nothing
    def translate_output_property(self, prop: str) -> str:
        """Returns the Python spelling of an output's key. A resource without types may override it."""
        return prop

    def _provider_with(self, id_: int | None) -> Any:
        node = None if id_ is None else self._ferrule.run.nodes.get(id_)
        return node and node.resource

    # Component libraries read these, and subclasses assign attributes of the same names.
    @functools.cached_property
    def _providers(self) -> Mapping[str, ProviderResource]:
        providers = self._ferrule.run.core.providers(self._ferrule.id)
        return {package: self._provider_with(id_) for package, id_ in providers.items()}

    @functools.cached_property
    def _provider(self) -> ProviderResource | None:
        return self.get_provider(self._type) if self._ferrule.custom or vars(self).get("_remote") else None

    @functools.cached_property
    def _protect(self) -> bool | None:
        return self._ferrule.run.core.protect(self._ferrule.id)

    @property
    def _childResources(self) -> set[Resource]:
        nodes = self._ferrule.run.nodes.values()
        return {node.resource for node in nodes if node.parent == self._ferrule.id}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_ferrule"}

    def __copy__(self) -> Any:
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate


class CustomResource(Resource):
    """A resource that a provider creates, updates and deletes. The parameters are :class:`Resource`'s."""

    @versioned
    def __init__(
        self,
        t: str,
        name: str,
        props: Inputs | None = None,
        opts: ResourceOptions | None = None,
        dependency: bool = False,
        package_ref: Awaitable[str | None] | None = None,
    ) -> None:
        Resource.__init__(self, t, name, True, props, opts, False, dependency, package_ref)

    @property
    def id(self) -> Output[str]:
        """The provider's name for it. It is unknown in a preview that would create the resource."""
        return self.__dict__["id"]


class ComponentResource(Resource):
    """A resource that groups others as its children. The parameters are :class:`Resource`'s."""

    @versioned
    def __init__(
        self,
        t: str,
        name: str,
        props: Inputs | None = None,
        opts: ResourceOptions | None = None,
        remote: bool = False,
        package_ref: Awaitable[str | None] | None = None,
    ) -> None:
        Resource.__init__(self, t, name, False, props, opts, remote, False, package_ref)
        self._remote = remote
        if not remote:
            self.__dict__["id"] = None

    @versioned
    def register_outputs(self, outputs: Inputs) -> None:
        """Tells the engine that the component is complete, and what its outputs are."""
        run_for("register outputs")
        run, id_ = self._ferrule.run, self._ferrule.id
        send = functools.partial(run.core.register_outputs, id_)
        FunctionJob(run, lambda: [Values(outputs or {})], send, run.errors.append).start()


class ProviderResource(CustomResource):
    """A provider for the package ``pkg``, configured by ``props``, for other resources' options."""

    package: str
    """The package that it serves."""

    @versioned
    def __init__(
        self,
        pkg: str,
        name: str,
        props: Inputs | None = None,
        opts: ResourceOptions | None = None,
        dependency: bool = False,
        package_ref: Awaitable[str | None] | None = None,
    ) -> None:
        if opts is not None and opts.provider is not None:
            raise TypeError(
                f"{name!r} is itself a provider, so nothing manages it; remove its option provider"
            )
        CustomResource.__init__(self, f"pulumi:providers:{pkg}", name, props, opts, dependency, package_ref)
        self.package = pkg


def _init_reference(resource: Resource, urn: str, id_: int) -> None:
    resource._type, resource._name = split_urn(urn)
    resource._transformations = []
    resource._ferrule = Node(Run.current(), id_, resource)
    expose(resource._ferrule, ["urn"])


class DependencyResource(CustomResource):
    """A reference to a resource that is known only by its URN."""

    def __init__(self, urn: str) -> None:
        _init_reference(self, urn, Run.current().core.adopt(urn))


class DependencyProviderResource(ProviderResource):
    """A reference to a provider that is known only as ``<urn>::<id>``."""

    def __init__(self, ref: str) -> None:
        urn, _, id_ = ref.rpartition("::")
        _init_reference(self, urn, Run.current().core.adopt_provider(ref))
        self.package = self._type.rpartition(":")[2]
        self.__dict__["id"] = settled((id_, True, False, NO_SOURCES | {self._ferrule}))


@versioned
def create_urn(
    name: Input[str],
    type_: Input[str],
    parent: Resource | Input[str] | None = None,
    project: str | None = None,
    stack: str | None = None,
) -> Output[str]:
    """Returns the URN of a resource with this name, type and parent, here or in another project or stack."""
    place = (str(stack or get_stack()), str(project or get_project()))
    above = parent.urn if isinstance(parent, Resource) else parent
    return Output.all(above, type_, name).apply(lambda parts: program_urn(*place, *parts))
