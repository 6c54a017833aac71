"""Turns a class that is given as a rule's type into its type token."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from .._native import coded

REGISTERED: list[Any] = []
"""The modules and packages that providers have registered. Generated ones list their classes by token."""


def with_tokens(rules: Any) -> Any:
    """Returns a rule, or a list of rules, with a token in place of each class."""
    if isinstance(rules, (list, tuple)):
        return [with_tokens(rule) for rule in rules]
    if not isinstance(rules, Mapping):
        return rules
    return {
        key: _token_of(value) if key in ("type", "type_") and isinstance(value, type) else value
        for key, value in rules.items()
    }


def _token_of(cls: type) -> str:
    """A subclass is refused, since the rule would reach every resource of the class that it extends."""
    if token := _own_token(cls):
        return token
    if base := next(filter(_own_token, cls.__mro__), None):
        advice = (
            f"It extends {base.__name__}, so give that class, for a rule that reaches all of its resources"
        )
    else:
        advice = 'Give the type as text, such as "aws:ecs/service:Service"'
    problem = f"a rule's type is the class {cls.__name__}, which declares no type token. {advice}"
    raise TypeError(coded("invalid-option", problem))


def _own_token(cls: type) -> str | None:
    """The token from ``@type_token`` or, since older packages lack that, from the package's own list."""
    if isinstance(token := vars(cls).get("pulumi_type"), str):
        return token
    tokens = set()
    for entry in REGISTERED:
        listing = getattr(entry, "mod_info", None) or getattr(entry, "pkg_info", {})
        names = listing.get("classes") or {listing.get("token"): listing.get("class")}
        for token, name in names.items():
            if name == cls.__name__ and getattr(sys.modules.get(listing["fqn"]), name, None) is cls:
                tokens.add(token)
    return tokens.pop() if len(tokens) == 1 else None
