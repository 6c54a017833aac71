"""The few names of the official SDK's ``runtime.rpc`` that transforms and mocks use to handle raw values."""

from ._decoding import is_rpc_secret, unwrap_rpc_secret, wrap_rpc_secret
from ._native import SECRET_SIGNATURE as _special_secret_sig
from ._native import SIGNATURE_KEY as _special_sig_key
from ._native import UNKNOWN_TEXT as UNKNOWN
from ._native import contains_unknowns

__all__ = [
    "UNKNOWN",
    "_special_secret_sig",
    "_special_sig_key",
    "contains_unknowns",
    "is_rpc_secret",
    "unwrap_rpc_secret",
    "wrap_rpc_secret",
]
