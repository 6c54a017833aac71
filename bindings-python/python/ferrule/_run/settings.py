"""The settings of a run, as the launcher or a test gives them."""

from __future__ import annotations

import functools
import json
import os
from dataclasses import dataclass
from typing import Any

from .._generated_constants import CONFIG_VARIABLE
from .._reference import versioned


def environment_config() -> dict[str, Any]:
    """Returns the configuration that the CLI put in the environment."""
    return dict(_parsed(os.environ.get(CONFIG_VARIABLE, "{}")))


def environment_value(key: str) -> Any:
    """Returns one value of :func:`environment_config`, or ``None``."""
    return _parsed(os.environ.get(CONFIG_VARIABLE, "{}")).get(key)


@functools.lru_cache(maxsize=1)
def _parsed(text: str) -> dict[str, Any]:
    return json.loads(text) or {}


@versioned
@dataclass(eq=False)
class Settings:
    """What a launcher knows about the run. Pass it to :func:`configure`.

    :param project: The project's name.
    :param stack: The stack's name.
    :param monitor: The address of the engine's resource monitor.
    :param engine: The address of the engine's log.
    :param parallel: How many registrations may be in flight.
    :param dry_run: True in a preview.
    :param legacy_apply_enabled: Not used; set ``PULUMI_ENABLE_LEGACY_APPLY`` instead.
    :param organization: The organization's name.
    :param root_directory: The folder that holds ``Pulumi.yaml``.
    """

    project: Any
    stack: Any
    monitor: Any = None
    engine: Any = None
    parallel: int | None = None
    dry_run: bool | None = None
    legacy_apply_enabled: bool | None = None
    organization: Any = None
    root_directory: Any = None


Settings.project = Settings.stack = None


@dataclass(frozen=True)
class Simulator:
    """The ``monitor`` of a run on a test stack."""

    address: str
