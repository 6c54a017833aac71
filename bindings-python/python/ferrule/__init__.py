"""A drop-in SDK for Pulumi programs. Importing it makes ``import pulumi`` give these same objects."""

from typing import TYPE_CHECKING

from ._generated_switch import is_off as _is_off
from ._native import VERSION as __version__  # noqa: F401
from ._process import switch as _switch

if TYPE_CHECKING or not _is_off():
    from . import asset as asset
    from . import log as log
    from . import runtime as runtime
    from ._api.builtin import StackReference as StackReference
    from ._api.builtin import StackReferenceOutputDetails as StackReferenceOutputDetails
    from ._api.builtin import Stash as Stash
    from ._api.config import Config as Config
    from ._api.config import ConfigMissingError as ConfigMissingError
    from ._api.config import ConfigTypeError as ConfigTypeError
    from ._api.hooks import ErrorHook as ErrorHook
    from ._api.hooks import ErrorHookArgs as ErrorHookArgs
    from ._api.hooks import ErrorHookFunction as ErrorHookFunction
    from ._api.hooks import ResourceHook as ResourceHook
    from ._api.hooks import ResourceHookArgs as ResourceHookArgs
    from ._api.hooks import ResourceHookBinding as ResourceHookBinding
    from ._api.hooks import ResourceHookFunction as ResourceHookFunction
    from ._api.hooks import ResourceHookOptions as ResourceHookOptions
    from ._api.hooks import error_hook as error_hook
    from ._api.hooks import resource_hook as resource_hook
    from ._api.invoke import InvokeOptions as InvokeOptions
    from ._api.invoke import InvokeOutputOptions as InvokeOutputOptions
    from ._api.invoke import InvokeTransform as InvokeTransform
    from ._api.invoke import InvokeTransformArgs as InvokeTransformArgs
    from ._api.invoke import InvokeTransformResult as InvokeTransformResult
    from ._api.invoke import require_pulumi_version as require_pulumi_version
    from ._api.lifecycle import lifecycle as lifecycle
    from ._api.log import debug as debug
    from ._api.log import deprecated as deprecated
    from ._api.log import error as error
    from ._api.log import info as info
    from ._api.log import warn as warn
    from ._api.options import ROOT_STACK_RESOURCE as ROOT_STACK_RESOURCE
    from ._api.options import Alias as Alias
    from ._api.options import CustomTimeouts as CustomTimeouts
    from ._api.options import ResourceOptions as ResourceOptions
    from ._api.options import ResourceTransform as ResourceTransform
    from ._api.options import ResourceTransformArgs as ResourceTransformArgs
    from ._api.options import ResourceTransformation as ResourceTransformation
    from ._api.options import ResourceTransformationArgs as ResourceTransformationArgs
    from ._api.options import ResourceTransformationResult as ResourceTransformationResult
    from ._api.options import ResourceTransformResult as ResourceTransformResult
    from ._api.options import StateMigration as StateMigration
    from ._api.options import StateMigrationArgs as StateMigrationArgs
    from ._api.options import StateMigrationResult as StateMigrationResult
    from ._api.output import Input as Input
    from ._api.output import Inputs as Inputs
    from ._api.output import InputType as InputType
    from ._api.output import Output as Output
    from ._api.output import deferred_output as deferred_output
    from ._api.resource import ComponentResource as ComponentResource
    from ._api.resource import CustomResource as CustomResource
    from ._api.resource import ProviderResource as ProviderResource
    from ._api.resource import Resource as Resource
    from ._api.resource import create_urn as create_urn
    from ._api.settings import get_organization as get_organization
    from ._api.settings import get_project as get_project
    from ._api.settings import get_root_directory as get_root_directory
    from ._api.settings import get_stack as get_stack
    from ._api.stack import export as export
    from ._api.stack import run as run
    from ._generated_options import DescendantOptions as DescendantOptions
    from ._native import contains_unknowns as contains_unknowns
    from ._values.cell import UNKNOWN as UNKNOWN
    from ._values.types import MISSING as MISSING
    from ._values.types import get as get
    from ._values.types import get_type_token as get_type_token
    from ._values.types import getter as getter
    from ._values.types import input_type as input_type
    from ._values.types import output_type as output_type
    from ._values.types import property as property
    from ._values.types import set as set
    from ._values.types import type_token as type_token
    from .asset import Archive as Archive
    from .asset import Asset as Asset
    from .asset import AssetArchive as AssetArchive
    from .asset import FileArchive as FileArchive
    from .asset import FileAsset as FileAsset
    from .asset import RemoteArchive as RemoteArchive
    from .asset import RemoteAsset as RemoteAsset
    from .asset import StringAsset as StringAsset
    from .errors import InputPropertiesError as InputPropertiesError
    from .errors import InputPropertyError as InputPropertyError
    from .errors import InputPropertyErrorDetails as InputPropertyErrorDetails
    from .errors import RunError as RunError

from ._path import path as path
from ._process.presence import is_active as is_active
from ._process.presence import require as require

_switch.turn_on(globals())
