"""The facts of the current run, as the launcher or a test has set them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._resource import Resource
    from ._session import Session


class Settings:
    """What a launcher knows about the run. Pass it to :func:`configure`.

    :param project: The project's name.
    :param stack: The stack's name.
    :param monitor: The address of the engine's resource monitor.
    :param engine: The address of the engine's log.
    :param parallel: How many registrations may be in flight.
    :param dry_run: Whether this is a preview.
    :param legacy_apply_enabled: Not used; set ``PULUMI_ENABLE_LEGACY_APPLY`` instead.
    :param organization: The organization's name.
    :param root_directory: The folder that holds ``Pulumi.yaml``.
    """

    project: Any = None
    stack: Any = None
    organization: Any = None
    root_directory: Any = None
    monitor: Any = None
    engine: Any = None
    parallel: int | None = None
    dry_run: bool | None = None
    legacy_apply_enabled: bool | None = None

    def __init__(
        self,
        project: str | None,
        stack: str | None,
        monitor: Any = None,
        engine: Any = None,
        parallel: int | None = None,
        dry_run: bool | None = None,
        legacy_apply_enabled: bool | None = None,
        organization: str | None = None,
        root_directory: str | None = None,
    ) -> None:
        self.project, self.stack = project, stack
        self.organization, self.root_directory = organization, root_directory
        self.monitor, self.engine = monitor, engine
        self.parallel, self.dry_run, self.legacy_apply_enabled = parallel, dry_run, legacy_apply_enabled


class Current:
    """The run that new resources belong to. Its session starts when it is first needed."""

    session: Session | None = None
    root: Resource | None = None


SETTINGS = Settings("project", "stack", organization="organization", root_directory="root_directory")
CURRENT = Current()


def configure(settings: Settings) -> None:
    """Makes ``settings`` those of all resources from now on."""
    if not isinstance(settings, Settings):
        raise TypeError("Expected settings to be a Settings instance")
    vars(SETTINGS).update(vars(settings))
    CURRENT.session = None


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
    CURRENT.root = None
    addresses = (monitor_address, engine_address)
    configure(Settings(project, stack, *addresses, parallel, preview, None, organization, root_directory))


def is_dry_run() -> bool:
    """Whether this run is a preview."""
    return bool(SETTINGS.dry_run)


def get_project() -> str:
    """Returns the project's name."""
    return SETTINGS.project


def get_stack() -> str:
    """Returns the stack's name."""
    return SETTINGS.stack


def get_organization() -> str:
    """Returns the name of the organization that the stack belongs to."""
    return SETTINGS.organization


def get_root_directory() -> str:
    """Returns the folder that holds ``Pulumi.yaml``."""
    return SETTINGS.root_directory


def get_root_resource() -> Resource | None:
    """Returns the resource that stands for the stack, while a program or a mocked test runs."""
    return CURRENT.root


def set_root_resource(root: Resource | None) -> None:
    """Replaces the root resource. Tests pass ``None`` to start afresh."""
    CURRENT.root = root


def get_monitor() -> Any:
    """Returns the mock monitor in a test, or the monitor's address in a real run."""
    return SETTINGS.monitor


def _set_project(v: str) -> None:
    SETTINGS.project = v


def _set_stack(v: str) -> None:
    SETTINGS.stack = v
