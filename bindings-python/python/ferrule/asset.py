"""Files and folders as resource inputs. The engine reads them and tracks their hashes."""

from __future__ import annotations

import os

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
        raise TypeError(f"{what} must be a string, not {type(value).__name__}")
    return value


class Asset:
    """The contents of one file."""


class FileAsset(Asset):
    """An asset read from the file at ``path``."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = _text(os.fspath(path) if isinstance(path, os.PathLike) else path, "FileAsset path")


class StringAsset(Asset):
    """An asset that holds ``text``."""

    def __init__(self, text: str) -> None:
        self.text = _text(text, "StringAsset text")


class RemoteAsset(Asset):
    """An asset fetched from a ``file``, ``http`` or ``https`` URI."""

    def __init__(self, uri: str) -> None:
        self.uri = _text(uri, "RemoteAsset URI")


class Archive:
    """A tree of files."""


class AssetArchive(Archive):
    """An archive made of ``assets``: assets and other archives, by their path inside it."""

    def __init__(self, assets: dict[str, Asset | Archive]) -> None:
        if not isinstance(assets, dict):
            raise TypeError(f"AssetArchive assets must be a dict, not {type(assets).__name__}")
        for name, member in assets.items():
            _text(name, "An AssetArchive key")
            if not isinstance(member, (Asset, Archive)):
                raise TypeError(f"AssetArchive member {name!r} must be an Asset or an Archive")
        self.assets = assets


class FileArchive(Archive):
    """An archive read from the folder, tar file or zip file at ``path``."""

    def __init__(self, path: str) -> None:
        self.path = _text(path, "FileArchive path")


class RemoteArchive(Archive):
    """An archive fetched from a ``file``, ``http`` or ``https`` URI."""

    def __init__(self, uri: str) -> None:
        self.uri = _text(uri, "RemoteArchive URI")
