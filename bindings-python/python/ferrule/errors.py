"""Errors that programs raise and catch."""

from __future__ import annotations

from typing import TypedDict

__all__ = ["InputPropertiesError", "InputPropertyError", "InputPropertyErrorDetails", "RunError"]


class RunError(Exception):
    """Ends the program with its message alone, without a traceback."""


class StalledError(RunError, RuntimeError):
    """The run waited for something that can't end, or for longer than ``ferrule:waitLimit``."""


class AlreadyReportedError(RunError):
    """The engine refused a request, and has told the user why."""


class InputPropertyError(Exception):
    """Says that one input of a component is wrong.

    :param property_path: The path of the input.
    :param reason: What is wrong with it.
    """

    def __init__(self, property_path: str, reason: str) -> None:
        self.property_path, self.reason = property_path, reason


class InputPropertyErrorDetails(TypedDict):
    """The path of a wrong input, and what is wrong with it."""

    property_path: str
    reason: str


class InputPropertiesError(Exception):
    """Says that several inputs of a component are wrong.

    :param message: A summary.
    :param errors: One entry for each input.
    """

    def __init__(self, message: str, errors: list[InputPropertyErrorDetails] | None = None) -> None:
        super().__init__(message)
        self.message, self.errors = message, errors
