"""Resources whose provider is a Python object in the program.

The object is pickled into the resource's inputs, and runs in a process of its own under the official SDK.
"""

from ._api.dynamic import PROVIDER_KEY as PROVIDER_KEY
from ._api.dynamic import (
    CheckFailure,
    CheckResult,
    Config,
    ConfigureRequest,
    CreateResult,
    DiffResult,
    ReadResult,
    Resource,
    ResourceProvider,
    UpdateResult,
    serialize_provider,
)

__all__ = [
    "CheckFailure",
    "CheckResult",
    "Config",
    "ConfigureRequest",
    "CreateResult",
    "DiffResult",
    "ReadResult",
    "Resource",
    "ResourceProvider",
    "UpdateResult",
    "serialize_provider",
]
