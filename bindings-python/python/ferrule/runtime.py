"""What provider packages, launchers and unit tests call, and programs seldom need."""

from ._config import (
    get_config,
    get_config_env,
    get_config_env_key,
    get_config_secret_keys_env,
    is_config_secret,
    set_all_config,
    set_config,
)
from ._hints import to_json
from ._invoke import (
    call,
    call_single,
    exists_resource,
    invoke,
    invoke_async,
    invoke_output,
    invoke_output_single,
    invoke_single,
    register_package,
    require_pulumi_version,
)
from ._mocks import MockCallArgs, MockMonitor, MockResourceArgs, Mocks, set_mocks, test
from ._registry import ResourceModule, ResourcePackage, register_resource_module, register_resource_package
from ._run import run_in_stack
from ._settings import Settings, configure, get_root_directory, get_root_resource, is_dry_run, reset_options
from ._stack import (
    register_invoke_transform,
    register_resource_transform,
    register_stack_transform,
    register_stack_transformation,
)

__all__ = [
    "MockCallArgs",
    "MockMonitor",
    "MockResourceArgs",
    "Mocks",
    "ResourceModule",
    "ResourcePackage",
    "Settings",
    "call",
    "call_single",
    "configure",
    "exists_resource",
    "get_config",
    "get_config_env",
    "get_config_env_key",
    "get_config_secret_keys_env",
    "get_root_directory",
    "get_root_resource",
    "invoke",
    "invoke_async",
    "invoke_output",
    "invoke_output_single",
    "invoke_single",
    "is_config_secret",
    "is_dry_run",
    "register_invoke_transform",
    "register_package",
    "register_resource_module",
    "register_resource_package",
    "register_resource_transform",
    "register_stack_transform",
    "register_stack_transformation",
    "require_pulumi_version",
    "reset_options",
    "run_in_stack",
    "set_all_config",
    "set_config",
    "set_mocks",
    "test",
    "to_json",
]
