"""The submodules that programs import from."""

import urllib

import pulumi
import pulumi.runtime.settings
from pulumi import asset, log
from pulumi.config import Config
from pulumi.errors import RunError
from pulumi.invoke import InvokeOptions
from pulumi.metadata import get_stack
from pulumi.output import Input, Inputs, T, Unknown
from pulumi.resource import CustomTimeouts
from pulumi.runtime.config import get_config
from pulumi.runtime.mocks import MockResourceArgs
from pulumi.stack_reference import StackReference

log.info(get_stack())
pulumi.export(
    "same",
    [
        Config is pulumi.Config,
        RunError is pulumi.RunError,
        InvokeOptions is pulumi.InvokeOptions,
        Input is pulumi.Input,
        Inputs is pulumi.Inputs,
        isinstance(pulumi.UNKNOWN, Unknown),
        CustomTimeouts is pulumi.resource.CustomTimeouts,
        MockResourceArgs is pulumi.runtime.MockResourceArgs,
        StackReference is pulumi.StackReference,
        asset.FileAsset is pulumi.asset.FileAsset,
        pulumi.output.Output is pulumi.Output,
    ],
)
pulumi.export(
    "values",
    [
        T.__name__,
        get_config("project:name"),
        pulumi.runtime.settings.SETTINGS.project,
        pulumi.runtime.rpc.UNKNOWN[:8],
        pulumi.__name__,
    ],
)
pulumi.export("loaded_by_the_sdk", urllib.request.Request("https://example.com").host)
