"""The internals of the official SDK's ``runtime`` package that programs and their tests import."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .._generated_constants import SECRET_SIGNATURE as _special_secret_sig
from .._generated_constants import SIGNATURE_KEY as _special_sig_key
from .._generated_constants import UNKNOWN_TEXT as UNKNOWN
from .._native import contains_unknowns
from .._run.ending import raise_failure
from .._run.run import Run
from .._run.waiting import StallWatch, until_settled
from .._values.cell import is_awaitable
from ..errors import AlreadyReportedError
from .config import set_all_config
from .decoding import is_rpc_secret, unwrap_rpc_secret, wrap_rpc_secret
from .settings import get_root_resource, set_root_resource

__all__ = [
    "CONFIG",
    "ROOT",
    "UNKNOWN",
    "_special_secret_sig",
    "_special_sig_key",
    "contains_unknowns",
    "is_rpc_secret",
    "run_pulumi_func",
    "unwrap_rpc_secret",
    "wait_for_rpcs",
    "wrap_rpc_secret",
]

# The launcher of CLI 3.279 and later names this in an `except` clause.
_ErrorAlreadyReported = AlreadyReportedError
CONFIG = SimpleNamespace(get=lambda: Run.current().config, set=set_all_config)
ROOT = SimpleNamespace(get=get_root_resource, set=set_root_resource)


async def wait_for_rpcs(await_all_outstanding_tasks: bool = True) -> None:
    """Waits for every resource so far, and raises the first failure."""
    run = Run.current()
    with StallWatch(run):
        await until_settled(run)
    raise_failure(run)


async def run_pulumi_func(func: Callable[[], Any]) -> None:
    """Calls ``func``, and then waits as :func:`wait_for_rpcs` does."""
    result = func()
    if is_awaitable(result):
        await result
    await wait_for_rpcs()
