"""A drop-in SDK for Pulumi programs. Importing it makes ``import pulumi`` give these same objects."""

from typing import TYPE_CHECKING

from ._generated_switch import is_off as _is_off
from ._native import VERSION as __version__  # noqa: F401
from ._process import switch as _switch

if TYPE_CHECKING or not _is_off():
    from . import asset, log, runtime
    from ._api.builtin import StackReference, StackReferenceOutputDetails, Stash
    from ._api.config import Config, ConfigMissingError, ConfigTypeError
    from ._api.hooks import (
        ErrorHook,
        ErrorHookArgs,
        ErrorHookFunction,
        ResourceHook,
        ResourceHookArgs,
        ResourceHookBinding,
        ResourceHookFunction,
        ResourceHookOptions,
        error_hook,
        resource_hook,
    )
    from ._api.invoke import (
        InvokeOptions,
        InvokeOutputOptions,
        InvokeTransform,
        InvokeTransformArgs,
        InvokeTransformResult,
        require_pulumi_version,
    )
    from ._api.lifecycle import lifecycle
    from ._api.log import debug, deprecated, error, info, warn
    from ._api.options import (
        ROOT_STACK_RESOURCE,
        Alias,
        CustomTimeouts,
        ResourceOptions,
        ResourceTransform,
        ResourceTransformArgs,
        ResourceTransformation,
        ResourceTransformationArgs,
        ResourceTransformationResult,
        ResourceTransformResult,
        StateMigration,
        StateMigrationArgs,
        StateMigrationResult,
    )
    from ._api.output import Input, Inputs, InputType, Output, deferred_output
    from ._api.resource import ComponentResource, CustomResource, ProviderResource, Resource, create_urn
    from ._api.settings import get_organization, get_project, get_root_directory, get_stack
    from ._api.stack import export, run
    from ._generated_options import DescendantOptions
    from ._native import contains_unknowns
    from ._values.cell import UNKNOWN
    from ._values.types import (
        MISSING,
        get,
        get_type_token,
        getter,
        input_type,
        output_type,
        property,
        set,
        type_token,
    )
    from .asset import (
        Archive,
        Asset,
        AssetArchive,
        FileArchive,
        FileAsset,
        RemoteArchive,
        RemoteAsset,
        StringAsset,
    )
    from .errors import InputPropertiesError, InputPropertyError, InputPropertyErrorDetails, RunError

from ._path import path
from ._process.presence import is_active, require

__all__ = [
    "MISSING",
    "ROOT_STACK_RESOURCE",
    "UNKNOWN",
    "Alias",
    "Archive",
    "Asset",
    "AssetArchive",
    "ComponentResource",
    "Config",
    "ConfigMissingError",
    "ConfigTypeError",
    "CustomResource",
    "CustomTimeouts",
    "DescendantOptions",
    "ErrorHook",
    "ErrorHookArgs",
    "ErrorHookFunction",
    "FileArchive",
    "FileAsset",
    "Input",
    "InputPropertiesError",
    "InputPropertyError",
    "InputPropertyErrorDetails",
    "InputType",
    "Inputs",
    "InvokeOptions",
    "InvokeOutputOptions",
    "InvokeTransform",
    "InvokeTransformArgs",
    "InvokeTransformResult",
    "Output",
    "ProviderResource",
    "RemoteArchive",
    "RemoteAsset",
    "Resource",
    "ResourceHook",
    "ResourceHookArgs",
    "ResourceHookBinding",
    "ResourceHookFunction",
    "ResourceHookOptions",
    "ResourceOptions",
    "ResourceTransform",
    "ResourceTransformArgs",
    "ResourceTransformResult",
    "ResourceTransformation",
    "ResourceTransformationArgs",
    "ResourceTransformationResult",
    "RunError",
    "StackReference",
    "StackReferenceOutputDetails",
    "Stash",
    "StateMigration",
    "StateMigrationArgs",
    "StateMigrationResult",
    "StringAsset",
    "asset",
    "contains_unknowns",
    "create_urn",
    "debug",
    "deferred_output",
    "deprecated",
    "error",
    "error_hook",
    "export",
    "get",
    "get_organization",
    "get_project",
    "get_root_directory",
    "get_stack",
    "get_type_token",
    "getter",
    "info",
    "input_type",
    "is_active",
    "lifecycle",
    "log",
    "output_type",
    "path",
    "property",
    "require",
    "require_pulumi_version",
    "resource_hook",
    "run",
    "runtime",
    "set",
    "type_token",
    "warn",
]

_switch.turn_on(globals())
