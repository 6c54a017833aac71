"""Stack configuration."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any, overload

from .._generated_constants import SECRET_KEYS_VARIABLE, UNKNOWN_TEXT
from .._native import config_boolean, config_missing, config_unusable, config_variable
from .._reference import versioned
from .._run.run import Run
from .._run.settings import environment_config, environment_value
from .._values import cell
from ..errors import RunError
from .output import Output
from .plain_secrets import note_plain_read
from .settings import get_project

_HIDDEN = "[secret]"
_UNUSABLE = object()


@versioned
def set_config(k: str, v: Any) -> None:
    """Sets the configuration value with the full key ``k``, for the current run only."""
    set_all_config({**Run.current().config, k: v})


@versioned
def set_all_config(config: dict[str, str], secret_keys: list[str] | None = None) -> None:
    """Replaces all configuration and, if they are given, the keys that are secret."""
    run = Run.current()
    run.config = dict(config)
    if secret_keys is not None:
        run.secret_keys = set(secret_keys)
    if run.has_core:
        run.core.configure(run.config_text())


def get_config_env() -> dict[str, Any]:
    """Returns the configuration that the CLI put in the environment."""
    return environment_config()


def get_config_secret_keys_env() -> list[str]:
    """Returns the keys that the CLI marked as secret in the environment."""
    return json.loads(os.environ.get(SECRET_KEYS_VARIABLE, "[]")) or []


def get_config_env_key(k: str) -> str:
    """Returns the name of the environment variable that can supply the key ``k``."""
    return config_variable(k)


def get_config(k: str) -> Any:
    """Returns the configuration value with the full key ``k``, or ``None``."""
    text = _fetch(k)
    _check_plain_read(k, text, "Config.get_secret")
    return text


def _check_plain_read(k: str, text: object, secret_getter: str) -> None:
    if text is not None and is_config_secret(k):
        note_plain_read(Run.current(), k, "" if _is_placeholder(text) else str(text), secret_getter)


def _fetch(k: str) -> Any:
    text = _text(k)
    if _is_placeholder(text):
        Run.current().core.read_placeholder(k)
    return text


def _is_placeholder(text: object) -> bool:
    """Whether the simulator put this text in place of a value that it couldn't decrypt."""
    return isinstance(text, str) and UNKNOWN_TEXT in text and Run.current().core.is_offline()


def _text(k: str) -> Any:
    if k in (values := Run.current().config):
        return values[k]
    variable = os.environ.get(get_config_env_key(k))
    return environment_value(k) if variable is None else variable


def is_config_secret(k: str) -> bool:
    """Whether the full key ``k`` is stored as a secret."""
    return k in Run.current().secret_keys


class ConfigTypeError(RunError):
    """The value of ``key`` can't be read as ``expect_type``."""

    def __init__(self, key: str, value: str, expect_type: str) -> None:
        self.key, self.value, self.expect_type = key, value, expect_type
        problem = f"can't be read as {expect_type}"
        super().__init__(config_unusable(key, str(value), value == _HIDDEN, problem))


class ConfigMissingError(RunError):
    """The required ``key`` has no value."""

    def __init__(self, key: str, secret: bool) -> None:
        self.key, self.secret = key, secret
        run = Run.current()
        has_engine = isinstance(run.settings.monitor, str) and not run.is_offline
        names = [name or "" for name in (run.settings.organization, run.settings.project, run.settings.stack)]
        super().__init__(config_missing(key, bool(secret), names if has_engine else None))


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "string": lambda text: text,
    "bool": config_boolean,
    "int": int,
    "float": float,
    "JSON object": json.loads,
}
_GETTER_SUFFIXES = {"string": "", "bool": "_bool", "int": "_int", "float": "_float", "JSON object": "_object"}


@versioned
class Config:
    """Reads the configuration of one namespace.

    A ``get`` method returns ``default`` for a key that is not set, and a ``require`` method raises
    :class:`ConfigMissingError`. The ``secret`` forms return a secret :class:`Output`.

    :param name: The namespace. By default it is the project's name.
    """

    def __init__(self, name: str | None = None) -> None:
        self.name = name or get_project()
        if not isinstance(self.name, str):
            raise TypeError(f"A Config's namespace is text, not {type(self.name).__name__}")

    def full_key(self, key: str) -> str:
        """Returns ``key`` with the namespace in front."""
        return f"{self.name}:{key}"

    def _is_read_by_provider_package(self) -> bool:
        """Whether the reader is a provider package's generated ``config`` module."""
        scopes = (frame.f_globals for frame, _ in traceback.walk_stack(sys._getframe()))
        reader = next((it for it in scopes if not str(it.get("__name__")).startswith("ferrule.")), {})
        return reader.get("__config__") is self and "_utilities" in reader

    def _read(
        self, key: str, kind: str, default: Any = None, secret: bool = False, needed: bool = False
    ) -> Any:
        full_key = self.full_key(key)
        if secret and _is_placeholder(_text(full_key)):
            return Output.secret(cell.UNKNOWN)
        text = _fetch(full_key)
        # Outside a deployment, reading the configuration must not start the core.
        if secret and isinstance(text, str) and Run.current().has_core:
            Run.current().core.read_as_secret(text.encode(errors="replace").decode())
        try:
            value = None if text is None else _PARSERS[kind](text)
        except (TypeError, ValueError):
            value = _UNUSABLE
        if value is _UNUSABLE:
            # Raised outside the `except`, so that neither the parser's error nor this frame holds a secret.
            text = _HIDDEN if secret or is_config_secret(full_key) else text
            raise ConfigTypeError(full_key, text, kind)
        if value is None and needed:
            raise ConfigMissingError(full_key, secret)
        if not secret and is_config_secret(full_key) and not self._is_read_by_provider_package():
            getter = f"{'require' if needed else 'get'}_secret{_GETTER_SUFFIXES[kind]}"
            _check_plain_read(full_key, text, getter)
        value = default if value is None else value
        return Output.secret(value) if secret and value is not None else value

    @overload
    def get(self, key: str, default: str) -> str: ...
    @overload
    def get(self, key: str, default: str | None = None) -> str | None: ...
    def get(self, key: str, default: str | None = None) -> Any:
        """Reads a string, if it is set."""
        return self._read(key, "string", default)

    def get_secret(self, key: str, default: str | None = None) -> Output[str] | None:
        """Reads a string as a secret, if it is set."""
        return self._read(key, "string", default, secret=True)

    def require(self, key: str) -> str:
        """Reads a string that must be set."""
        return self._read(key, "string", needed=True)

    def require_secret(self, key: str) -> Output[str]:
        """Reads a string that must be set, as a secret."""
        return self._read(key, "string", secret=True, needed=True)

    @overload
    def get_bool(self, key: str, default: bool) -> bool: ...
    @overload
    def get_bool(self, key: str, default: bool | None = None) -> bool | None: ...
    def get_bool(self, key: str, default: bool | None = None) -> Any:
        """Reads a boolean, if it is set."""
        return self._read(key, "bool", default)

    def get_secret_bool(self, key: str, default: bool | None = None) -> Output[bool] | None:
        """Reads a boolean as a secret, if it is set."""
        return self._read(key, "bool", default, secret=True)

    def require_bool(self, key: str) -> bool:
        """Reads a boolean that must be set."""
        return self._read(key, "bool", needed=True)

    def require_secret_bool(self, key: str) -> Output[bool]:
        """Reads a boolean that must be set, as a secret."""
        return self._read(key, "bool", secret=True, needed=True)

    @overload
    def get_int(self, key: str, default: int) -> int: ...
    @overload
    def get_int(self, key: str, default: int | None = None) -> int | None: ...
    def get_int(self, key: str, default: int | None = None) -> Any:
        """Reads an integer, if it is set."""
        return self._read(key, "int", default)

    def get_secret_int(self, key: str, default: int | None = None) -> Output[int] | None:
        """Reads an integer as a secret, if it is set."""
        return self._read(key, "int", default, secret=True)

    def require_int(self, key: str) -> int:
        """Reads an integer that must be set."""
        return self._read(key, "int", needed=True)

    def require_secret_int(self, key: str) -> Output[int]:
        """Reads an integer that must be set, as a secret."""
        return self._read(key, "int", secret=True, needed=True)

    @overload
    def get_float(self, key: str, default: float) -> float: ...
    @overload
    def get_float(self, key: str, default: float | None = None) -> float | None: ...
    def get_float(self, key: str, default: float | None = None) -> Any:
        """Reads a number, if it is set."""
        return self._read(key, "float", default)

    def get_secret_float(self, key: str, default: float | None = None) -> Output[float] | None:
        """Reads a number as a secret, if it is set."""
        return self._read(key, "float", default, secret=True)

    def require_float(self, key: str) -> float:
        """Reads a number that must be set."""
        return self._read(key, "float", needed=True)

    def require_secret_float(self, key: str) -> Output[float]:
        """Reads a number that must be set, as a secret."""
        return self._read(key, "float", secret=True, needed=True)

    def get_object(self, key: str, default: Any = None) -> Any:
        """Reads a value stored as JSON, if it is set."""
        return self._read(key, "JSON object", default)

    def get_secret_object(self, key: str, default: Any = None) -> Output[Any] | None:
        """Reads a value stored as JSON as a secret, if it is set."""
        return self._read(key, "JSON object", default, secret=True)

    def require_object(self, key: str) -> Any:
        """Reads a value stored as JSON that must be set."""
        return self._read(key, "JSON object", needed=True)

    def require_secret_object(self, key: str) -> Output[Any]:
        """Reads a value stored as JSON that must be set, as a secret."""
        return self._read(key, "JSON object", secret=True, needed=True)
