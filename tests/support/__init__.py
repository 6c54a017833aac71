"""A reference that shares no code with Ferrule: grpcio, the official descriptors and the real engine.

- `Monitor` records what a program sends, `launch` runs a program against one, and `assert_parity`
  compares the two SDKs.
- `Stack` drives a real `Engine`, with a `Provider` for the package `lab`.
"""

from .compare import assert_parity, assert_same_requests, normalise
from .launch import Run, entry_point, launch, line_of, program_file, write_program
from .monitor import ALL_FEATURES, FEATURES, OLD_FEATURES, Fault, Monitor
from .provider import Provider
from .stack import Outcome, Stack
from .tools import Engine
from .values import UNKNOWN, reveal, secret

__all__ = [
    "ALL_FEATURES",
    "FEATURES",
    "OLD_FEATURES",
    "UNKNOWN",
    "Engine",
    "Fault",
    "Monitor",
    "Outcome",
    "Provider",
    "Run",
    "Stack",
    "assert_parity",
    "assert_same_requests",
    "entry_point",
    "launch",
    "line_of",
    "normalise",
    "program_file",
    "reveal",
    "secret",
    "write_program",
]
