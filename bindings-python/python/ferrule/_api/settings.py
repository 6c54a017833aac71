"""The settings of the current run, and the functions with which a launcher or a test starts a new run."""

from __future__ import annotations

import copy
import threading
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from .._native import coded
from .._reference import versioned
from .._run.run import Run
from .._run.settings import Settings

if TYPE_CHECKING:
    from .resource import Resource

MIGRATING: ContextVar[str | None] = ContextVar("ferrule.migrating", default=None)
"""The URN whose state migration the calling code belongs to."""


def run_for(action: str) -> Run:
    """Returns the current run for a request. Raises in a state migration, when the engine can't answer."""
    if urn := MIGRATING.get():
        problem = f"The state migration of {urn} can't {action}: it may only rewrite the state it is given"
        raise RuntimeError(coded("invalid-use", problem))
    return Run.current()


class _CurrentSettings(Settings):
    """Reads and writes the settings of whichever run is current."""

    def __getattribute__(self, name: str) -> Any:
        return getattr(Run.current().settings, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(Run.current().settings, name, value)


SETTINGS: Settings = object.__new__(_CurrentSettings)


@versioned
def configure(settings: Settings) -> None:
    """Makes ``settings`` those of all resources from now on."""
    if not isinstance(settings, Settings):
        raise TypeError(f"configure takes Settings, not {type(settings).__name__}")
    earlier = Run.current()
    run = Run(copy.copy(settings), type(earlier.api))
    run.config, run.secret_keys, run.root = dict(earlier.config), set(earlier.secret_keys), earlier.root
    if not earlier.scheduler.is_on_other_thread and threading.current_thread() is threading.main_thread():
        run.scheduler.take_over_from(earlier.scheduler)
    run.install()


@versioned
def reset_options(
    project: str | None = None,
    stack: str | None = None,
    root_directory: str | None = None,
    parallel: int | None = None,
    engine_address: str | None = None,
    monitor_address: str | None = None,
    preview: bool | None = None,
    organization: str | None = None,
) -> None:
    """Forgets the current run, root resource included, and takes new settings."""
    addresses = (monitor_address, engine_address)
    settings = Settings(project, stack, *addresses, parallel, preview, None, organization, root_directory)
    if threading.current_thread() is not threading.main_thread():
        # The Automation API starts an inline program this way. That run shares nothing with its driver.
        return Run(settings, type(Run.current().api)).install()
    configure(settings)
    set_root_resource(None)


def is_dry_run() -> bool:
    """Whether this run is a preview."""
    return bool(Run.current().settings.dry_run)


def get_project() -> str:
    """Returns the project's name."""
    return Run.current().settings.project


def get_stack() -> str:
    """Returns the stack's name."""
    return Run.current().settings.stack


def get_organization() -> str:
    """Returns the organization that owns the stack, by name."""
    return Run.current().settings.organization


def get_root_directory() -> str:
    """Returns the folder that holds ``Pulumi.yaml``."""
    return Run.current().settings.root_directory


def get_root_resource() -> Resource | None:
    """Returns the resource that stands for the stack, while a program or a mocked test runs."""
    return Run.current().root


def set_root_resource(root: Resource | None) -> None:
    """Replaces the root resource. Tests pass ``None`` to start afresh."""
    Run.current().root = root


def get_monitor() -> Any:
    """Returns the mock monitor in a test, or the monitor's address in a real run."""
    return Run.current().settings.monitor


def _set_project(v: str) -> None:
    Run.current().settings.project = v


def _set_stack(v: str) -> None:
    Run.current().settings.stack = v
