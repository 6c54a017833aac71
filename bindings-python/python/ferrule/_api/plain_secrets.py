"""Tells the core which secret configuration values the program reads as plain text, or unsecrets."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .._run.position import caller
from .._run.run import Run
from .._values.types import is_input_type


def note_plain_read(run: Run, key: str, text: str, secret_getter: str) -> None:
    """Warns, and from now on has the core refuse ``text`` outside a secret."""
    if run.process == os.getpid():  # A forked child can't reach the core.
        run.core.read_secret_as_plain(key, text, secret_getter, caller())
        run.core.unsecret(run.unsecreted)
        run.deliver_logs()


def note_unsecret(run: Run, value: object) -> None:
    """Allows the secrets in ``value`` to be sent as plain text, even those that are read only later."""
    if run.secret_keys and (texts := _texts_in(value)):
        run.unsecreted += texts
        if run.has_core:
            run.core.unsecret(texts)


def _texts_in(value: object) -> list[str]:
    texts, left, seen = [], [value], set()
    while left:
        if isinstance(item := left.pop(), str):
            texts.append(item.encode(errors="replace").decode())
        elif id(item) not in seen:
            seen.add(id(item))
            parts = vars(item) if is_input_type(type(item)) else item
            if isinstance(parts, Mapping):
                left += (*parts, *parts.values())
            elif isinstance(parts, (list, tuple)):
                left += parts
    return texts
