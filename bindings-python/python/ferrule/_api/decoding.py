"""Builds the Python objects for secrets, unknowns, assets, resources and outputs from the engine."""

from __future__ import annotations

from typing import Any

from .. import asset as files
from .._generated_constants import SECRET_SIGNATURE, SIGNATURE_KEY
from .._native import coded
from .._run.node import Node
from .._run.run import Run
from .._values.cell import Unknown, data
from . import registry
from .output import Output, settled
from .resource import DependencyResource

_ASSETS = {"path": files.FileAsset, "text": files.StringAsset, "uri": files.RemoteAsset}
_ARCHIVES = {"assets": files.AssetArchive, "path": files.FileArchive, "uri": files.RemoteArchive}


def is_rpc_secret(value: Any) -> bool:
    """Whether ``value`` is a secret in the form in which transforms and mocks get one."""
    return isinstance(value, dict) and value.get(SIGNATURE_KEY) == SECRET_SIGNATURE


def wrap_rpc_secret(value: Any) -> Any:
    """Marks a value that a transform or a mock returns as secret."""
    return value if is_rpc_secret(value) else {SIGNATURE_KEY: SECRET_SIGNATURE, "value": value}


def unwrap_rpc_secret(value: Any) -> Any:
    """Returns the value inside a secret that a transform or a mock got, and any other value as it is."""
    return value["value"] if is_rpc_secret(value) else value


def _from_source(fields: dict[str, Any], classes: dict[str, Any]) -> Any:
    for source, cls in classes.items():
        if source in fields:
            return cls(fields[source])
    problem = f"The engine sent an asset or archive with none of {', '.join(classes)}"
    raise ValueError(coded("invalid-value", problem))


class Decoder:
    """The native module calls these methods while it builds a value."""

    unknown = Unknown
    secret = staticmethod(wrap_rpc_secret)

    def __init__(self, run: Run) -> None:
        self.run = run

    def asset(self, fields: dict[str, Any]) -> files.Asset:
        return _from_source(fields, _ASSETS)

    def archive(self, fields: dict[str, Any]) -> files.Archive:
        return _from_source(fields, _ARCHIVES)

    def resource(self, urn: str, id_: Any, version: str) -> Any:
        """If no imported package knows the type, returns a resource's id or a component's URN."""
        return registry.construct(urn, version) or (urn if id_ is None else id_)

    def output(self, value: Any, known: bool, secret: bool, urns: list[str]) -> Output[Any]:
        sources = frozenset(self.node(self.run.core.adopt(urn)) for urn in urns)
        return settled(data(value, known, secret, sources))

    def node(self, id_: int) -> Node:
        """Returns a resource's node. A resource known only by its URN gets a ``DependencyResource``."""
        return self.run.nodes.get(id_) or DependencyResource(self.run.core.urn(id_))._ferrule
