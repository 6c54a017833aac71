"""Turns a reference to a resource back into an object of the class that its package declares."""

from __future__ import annotations

import importlib
from abc import ABC, abstractmethod
from typing import Any

from .._native import Registry, coded, split_urn
from .._reference import versioned
from .._values import hints
from .resource import ProviderResource, Resource
from .rule_types import REGISTERED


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


_REGISTRY = Registry()


@versioned
def register_resource_module(pkg: str, mod: str, module: ResourceModule) -> None:
    """Lets references to resources in the module ``mod`` of ``pkg`` come back as objects."""
    _register(pkg, mod, module)


@versioned
def register_resource_package(pkg: str, package: ResourcePackage) -> None:
    """Lets references to providers of ``pkg`` come back as objects."""
    _register(pkg, None, package)


def _register(pkg: str, mod: str | None, entry: Any) -> None:
    version = entry.version()
    if not _REGISTRY.add(pkg, mod, "" if version is None else str(version), entry):
        name = pkg if mod is None else f"{pkg}:{mod}"
        problem = f"{name} is registered for the version {version} already; is it imported twice?"
        raise ValueError(coded("invalid-use", problem))
    REGISTERED.append(entry)


def construct(urn: str, version: str) -> Resource | None:
    """Returns an object for ``urn``, from the best of the imported packages that can serve ``version``."""
    type_token, name = split_urn(urn)
    entry, is_provider = _REGISTRY.find(type_token, version) or (None, False)
    if entry is None:
        return None
    return (entry.construct_provider if is_provider else entry.construct)(name, type_token, urn)


def classes_for(type_token: str, version: str) -> tuple[type, type] | None:
    """Returns the classes of a resource and of its inputs, if a generated package can serve ``version``."""
    entry, _ = _REGISTRY.find(type_token, version) or (None, False)
    listing = getattr(entry, "mod_info", {})
    if not (name := listing.get("classes", {}).get(type_token)):
        return None
    cls = getattr(importlib.import_module(listing["fqn"]), name)
    inputs = hints.input_class(cls)
    return (cls, inputs) if inputs else None
