"""What provider packages, launchers and unit tests call, and programs seldom need."""

from ._api.config import get_config as get_config
from ._api.config import get_config_env as get_config_env
from ._api.config import get_config_env_key as get_config_env_key
from ._api.config import get_config_secret_keys_env as get_config_secret_keys_env
from ._api.config import is_config_secret as is_config_secret
from ._api.config import set_all_config as set_all_config
from ._api.config import set_config as set_config
from ._api.invoke import call as call
from ._api.invoke import call_single as call_single
from ._api.invoke import exists_resource as exists_resource
from ._api.invoke import invoke as invoke
from ._api.invoke import invoke_async as invoke_async
from ._api.invoke import invoke_output as invoke_output
from ._api.invoke import invoke_output_single as invoke_output_single
from ._api.invoke import invoke_single as invoke_single
from ._api.invoke import register_package as register_package
from ._api.invoke import require_pulumi_version as require_pulumi_version
from ._api.registry import ResourceModule as ResourceModule
from ._api.registry import ResourcePackage as ResourcePackage
from ._api.registry import register_resource_module as register_resource_module
from ._api.registry import register_resource_package as register_resource_package
from ._api.settings import configure as configure
from ._api.settings import get_root_directory as get_root_directory
from ._api.settings import get_root_resource as get_root_resource
from ._api.settings import is_dry_run as is_dry_run
from ._api.settings import reset_options as reset_options
from ._api.stack import register_invoke_transform as register_invoke_transform
from ._api.stack import register_resource_transform as register_resource_transform
from ._api.stack import register_stack_transform as register_stack_transform
from ._api.stack import register_stack_transformation as register_stack_transformation
from ._names import export_all as _export_all
from ._process.program import run_in_stack as run_in_stack
from ._run.settings import Settings as Settings
from ._testing.mocks import MockCallArgs as MockCallArgs
from ._testing.mocks import MockMonitor as MockMonitor
from ._testing.mocks import MockResourceArgs as MockResourceArgs
from ._testing.mocks import Mocks as Mocks
from ._testing.mocks import set_mocks as set_mocks
from ._testing.mocks import test as test
from ._values.hints import to_json as to_json

_export_all(globals())
