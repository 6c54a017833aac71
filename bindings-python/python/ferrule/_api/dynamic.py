"""Dynamic providers: their base class, their results, and how one is pickled."""

from __future__ import annotations

import base64
import io
import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from .._names import pickled_home
from .._reference import unsupported, versioned
from ..errors import RunError
from .lazy import load_fully
from .options import ResourceOptions
from .output import CAPTURED, Inputs, Output
from .resource import CustomResource

PROVIDER_KEY = "__provider"


class Config:
    """The stack's configuration, as a dynamic provider sees it."""

    def __init__(self, raw_config: dict[str, Any], project_name: str) -> None:
        self._values, self._project = raw_config, project_name

    def get(self, key: str) -> Any:
        """Returns a value, or ``None``. A key without a namespace belongs to the project."""
        return self._values.get(key if ":" in key else f"{self._project}:{key}")

    def require(self, key: str) -> Any:
        """Returns a value that must be set."""
        if (value := self.get(key)) is None:
            raise ValueError(
                f"The provider needs {key}, which has no value. Give it one with `pulumi config set`"
            )
        return value


@dataclass(eq=False)
class ConfigureRequest:
    """What :meth:`ResourceProvider.configure` receives."""

    config: Config


class CheckFailure:
    """An input that is wrong, and why."""

    def __init__(self, property_: str, reason: str) -> None:
        self.property, self.reason = property_, reason


@dataclass(eq=False)
class CheckResult:
    """The inputs to go on with, and those that are wrong."""

    inputs: dict[str, Any]
    failures: list[CheckFailure]


@dataclass(eq=False)
class DiffResult:
    """Whether anything changed, which properties force a replacement or stay put, and in what order."""

    changes: bool | None = None
    replaces: list[str] | None = None
    stables: list[str] | None = None
    delete_before_replace: bool | None = None


class CreateResult:
    """The id and outputs of a new resource."""

    def __init__(self, id_: str, outs: dict[str, Any] | None = None) -> None:
        self.id, self.outs = id_, outs


class ReadResult:
    """The id, outputs and inputs of a resource as it was found."""

    def __init__(
        self, id_: str | None = None, outs: dict[str, Any] | None = None, inputs: dict[str, Any] | None = None
    ) -> None:
        self.id, self.outs, self.inputs = id_, outs, inputs


@dataclass(eq=False)
class UpdateResult:
    """The outputs of a resource after an update."""

    outs: dict[str, Any] | None = None


class ResourceProvider:
    """The operations of a dynamic resource. A subclass needs at least :meth:`create`."""

    serialize_as_secret_always: bool = True
    """Encrypt the pickled provider in the state, even if it holds no secret output."""

    def __init__(self) -> None:
        pass

    def configure(self, req: ConfigureRequest) -> None:
        """Runs once, before any other operation."""

    def check(self, _olds: dict[str, Any], news: dict[str, Any]) -> CheckResult:
        """Validates new inputs."""
        return CheckResult(news, [])

    def diff(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> DiffResult:
        """Says what the new inputs would change."""
        return DiffResult()

    def create(self, props: dict[str, Any]) -> CreateResult:
        """Makes the resource."""
        raise NotImplementedError(
            f"{type(self).__name__} can't create its resource; define its `create` method"
        )

    def read(self, id_: str, props: dict[str, Any]) -> ReadResult:
        """Finds the resource's present state."""
        return ReadResult(id_, props)

    def update(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> UpdateResult:
        """Changes the resource in place."""
        return UpdateResult()

    def delete(self, _id: str, _props: dict[str, Any]) -> None:
        """Removes the resource."""


def serialize_provider(provider: ResourceProvider) -> str:
    """Pickles a provider. The text is a resource input, so it must equal the official SDK's."""
    import dill  # Installed with the official SDK, which runs the provider.

    # Without this method the override below would never be called, and the text would vary between runs.
    if not hasattr(dill.Pickler, "_batch_setitems"):
        raise RunError(unsupported("a way to pickle a dynamic provider with this Python and this dill"))

    class SortingPickler(dill.Pickler):  # type: ignore[misc]
        def _batch_setitems(self, items: Iterable[Any], *owner: object) -> None:
            super()._batch_setitems(sorted(items), *owner)

        def save(self, obj: Any, *more: Any, **named: Any) -> None:
            """Writes Ferrule's classes and functions under the names that the official SDK can load."""
            load_fully(obj)
            if id(obj) in self.memo or not (home := pickled_home(obj)):
                return super().save(obj, *more, **named)
            for part in home:
                super().save(part)
            self.write(pickle.STACK_GLOBAL)
            self.memoize(obj)

    pickled = io.BytesIO()
    SortingPickler(pickled, pickle.DEFAULT_PROTOCOL, recurse=True).dump(provider)
    return base64.b64encode(pickled.getvalue()).decode()


class Resource(CustomResource):
    """A resource that ``provider`` manages. The class keywords ``module`` and ``name`` set its type."""

    _resource_type_name: ClassVar[str] = "dynamic:Resource"

    def __init_subclass__(cls, module: str = "", name: str = "Resource", **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls._resource_type_name = f"dynamic/{module}:{name}" if module else f"dynamic:{name}"

    @versioned
    def __init__(
        self, provider: ResourceProvider, name: str, props: Inputs, opts: ResourceOptions | None = None
    ) -> None:
        if PROVIDER_KEY in props:
            raise Exception(
                f"The input {PROVIDER_KEY} is taken by the provider. Rename yours, or use a new dict."
            )
        captured: list[bool] = []
        token = CAPTURED.set(captured)
        try:
            text = serialize_provider(provider)
        finally:
            CAPTURED.reset(token)
        secret = any(captured) or getattr(provider, "serialize_as_secret_always", True)
        props[PROVIDER_KEY] = Output.secret(text) if secret else text  # type: ignore[index]
        super().__init__(f"pulumi-python:{self._resource_type_name}", name, props, opts)
        node = self._ferrule
        if type(self) is Resource:
            text = "the official SDK can't construct `dynamic.Resource` itself; construct a subclass of it"
            node.run.core.report("ferrule-only", text, node.id)
        if not (node.is_read or _defines(provider, "update") or _defines(provider, "diff")):
            node.run.core.report("dynamic-provider-without-update", None, node.id)


def _defines(provider: object, operation: str) -> bool:
    method = getattr(provider, operation, None)
    return method is not None and getattr(method, "__func__", None) is not vars(ResourceProvider)[operation]
