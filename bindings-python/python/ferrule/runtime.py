"""What provider packages, launchers and unit tests call, and programs seldom need."""

from ._api.config import (
    get_config,
    get_config_env,
    get_config_env_key,
    get_config_secret_keys_env,
    is_config_secret,
    set_all_config,
    set_config,
)
from ._api.invoke import (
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
from ._api.registry import (
    ResourceModule,
    ResourcePackage,
    register_resource_module,
    register_resource_package,
)
from ._api.settings import configure, get_root_directory, get_root_resource, is_dry_run, reset_options
from ._api.stack import (
    register_invoke_transform,
    register_resource_transform,
    register_stack_transform,
    register_stack_transformation,
)
from ._process.program import run_in_stack
from ._run.settings import Settings
from ._testing.mocks import MockCallArgs, MockMonitor, MockResourceArgs, Mocks, set_mocks, test
from ._values.hints import to_json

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
