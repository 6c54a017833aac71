"""Files and folders as resource inputs. The engine reads them and tracks their hashes."""

from __future__ import annotations

import os

from ._native import ValueKind
from ._reference import versioned

__all__ = [
    "Archive",
    "Asset",
    "AssetArchive",
    "FileArchive",
    "FileAsset",
    "RemoteArchive",
    "RemoteAsset",
    "StringAsset",
]


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(
            f"{what} takes plain text, not {type(value).__name__}; for an Output, make it in apply"
        )
    return value


class Asset:
    """The contents of one file."""

    _sent_as = ValueKind.Asset


@versioned
class FileAsset(Asset):
    """An asset read from the file at ``path``."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = _text(os.fspath(path) if isinstance(path, os.PathLike) else path, "FileAsset path")


@versioned
class StringAsset(Asset):
    """An asset that holds ``text``."""

    def __init__(self, text: str) -> None:
        self.text = _text(text, "StringAsset text")


@versioned
class RemoteAsset(Asset):
    """An asset fetched from a ``file``, ``http`` or ``https`` URI."""

    def __init__(self, uri: str) -> None:
        self.uri = _text(uri, "RemoteAsset URI")


class Archive:
    """A tree of files."""

    _sent_as = ValueKind.Archive


@versioned
class AssetArchive(Archive):
    """An archive made of ``assets``: assets and other archives, by their path inside it."""

    def __init__(self, assets: dict[str, Asset | Archive]) -> None:
        if not isinstance(assets, dict):
            raise TypeError(f"AssetArchive takes a dict of members by path, not {type(assets).__name__}")
        for name, member in assets.items():
            _text(name, "An AssetArchive key")
            if not isinstance(member, (Asset, Archive)):
                raise TypeError(f"{name!r} in an AssetArchive is neither an Asset nor an Archive")
        self.assets = assets


@versioned
class FileArchive(Archive):
    """An archive read from the folder, tar file or zip file at ``path``."""

    def __init__(self, path: str) -> None:
        self.path = _text(path, "FileArchive path")


@versioned
class RemoteArchive(Archive):
    """An archive fetched from a ``file``, ``http`` or ``https`` URI."""

    def __init__(self, uri: str) -> None:
        self.uri = _text(uri, "RemoteArchive URI")
