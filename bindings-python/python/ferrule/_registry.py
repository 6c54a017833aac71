"""Turns a reference to a resource back into an object of the class that its package declares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from ._native import best_version

if TYPE_CHECKING:
    from ._resource import ProviderResource, Resource


class ResourceModule(ABC):
    """Builds the resources of one module of a provider package from their URNs."""

    @abstractmethod
    def version(self) -> Any:
        """Returns the package's ``semver`` version, or ``None`` to match any."""

    @abstractmethod
    def construct(self, name: str, typ: str, urn: str) -> Resource:
        """Returns an object for the existing resource ``urn``."""


class ResourcePackage(ABC):
    """Builds the provider resources of a package from their URNs."""

    @abstractmethod
    def version(self) -> Any:
        """Returns the package's ``semver`` version, or ``None`` to match any."""

    @abstractmethod
    def construct_provider(self, name: str, typ: str, urn: str) -> ProviderResource:
        """Returns an object for the existing provider ``urn``."""


# By package, then by module. The package's own entries are under `None`.
_registered: dict[str, dict[str | None, tuple[Any, ...]]] = {}


def register_resource_module(pkg: str, mod: str, module: ResourceModule) -> None:
    """Lets references to resources in the module ``mod`` of ``pkg`` come back as objects."""
    _register(pkg, mod, module)


def register_resource_package(pkg: str, package: ResourcePackage) -> None:
    """Lets references to providers of ``pkg`` come back as objects."""
    _register(pkg, None, package)


def _register(pkg: str, mod: str | None, entry: Any) -> None:
    modules = _registered.setdefault(pkg, {})
    entries = modules.get(mod, ())
    for other in entries:
        if other.version() is None or entry.version() is None or other.version() == entry.version():
            name = pkg if mod is None else f"{pkg}:{mod}"
            raise ValueError(f"Cannot re-register {name} at version {entry.version()}")
    modules[mod] = (*entries, entry)


def split_urn(urn: str) -> tuple[str, str]:
    """Returns the type token and the name in a URN."""
    parts = urn.split("::", 3)
    if len(parts) < 4:
        raise ValueError(f"Cannot parse URN: {urn}")
    return parts[2].rpartition("$")[2], parts[3]


def construct(urn: str, version: str) -> Resource | None:
    """Returns an object for ``urn``, from the best of the imported packages that can serve ``version``."""
    type_token, name = split_urn(urn)
    provided = type_token.removeprefix("pulumi:providers:")
    is_provider = provided != type_token
    pkg, mod, *_ = (provided, None) if is_provider else (*type_token.split(":"), "")
    entries = _registered.get(pkg, {}).get(mod, ())
    best = best_version(version, [str(entry.version()) for entry in entries])
    if best is None:
        return None
    return (entries[best].construct_provider if is_provider else entries[best].construct)(
        name, type_token, urn
    )
