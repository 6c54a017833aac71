"""A drop-in SDK for Pulumi programs. Importing it makes ``import pulumi`` give these same objects."""

from typing import TYPE_CHECKING

from . import _switch
from ._native import VERSION as __version__  # noqa: F401

if TYPE_CHECKING or not _switch.is_off():
    from . import asset, log, runtime
    from ._builtin import StackReference, StackReferenceOutputDetails, Stash
    from ._cell import UNKNOWN
    from ._config import Config, ConfigMissingError, ConfigTypeError
    from ._generated_options import DescendantOptions
    from ._hooks import (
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
    from ._invoke import (
        InvokeOptions,
        InvokeOutputOptions,
        InvokeTransform,
        InvokeTransformArgs,
        InvokeTransformResult,
        require_pulumi_version,
    )
    from ._native import contains_unknowns
    from ._options import (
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
    from ._output import Input, Inputs, InputType, Output, deferred_output
    from ._resource import ComponentResource, CustomResource, ProviderResource, Resource, create_urn
    from ._settings import get_organization, get_project, get_root_directory, get_stack
    from ._stack import export, run
    from ._types import (
        MISSING,
        deprecated,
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
    from .log import debug, error, info, warn

from ._path import path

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
    "log",
    "output_type",
    "path",
    "property",
    "require_pulumi_version",
    "resource_hook",
    "run",
    "runtime",
    "set",
    "type_token",
    "warn",
]

_switch.turn_on(globals())
