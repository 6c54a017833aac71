"""Guards a recursive copy of a value against cycles, great depth and exponential growth."""

from __future__ import annotations

from typing import Any

from .._native import MAX_DEPTH

_COPIES_BEFORE_SHARING = 20_000


class _Walk:
    def __init__(self) -> None:
        self.containers = 0
        self.copies: dict[int, tuple[object, Any]] = {}


class Ancestors:
    """The containers that enclose the value that is being copied.

    At a cycle or the depth limit the value is left uncopied, so that the encoder can refuse it and name its
    path.
    """

    def __init__(self, outer: Ancestors | None = None, container: object = None) -> None:
        self._around: tuple[int, ...] = (*outer._around, id(container)) if outer else ()
        self._walk: _Walk = outer._walk if outer else _Walk()
        self._walk.containers += 1

    @property
    def is_too_deep(self) -> bool:
        return len(self._around) > MAX_DEPTH + 1

    def is_inside(self, container: object) -> bool:
        return id(container) in self._around

    def recall(self, container: object) -> Any:
        """Returns the earlier copy of a container, if the value is so large that copies are shared."""
        return self._walk.copies.get(id(container), (None, None))[1]

    def remember(self, container: object, copy: Any) -> Any:
        """Returns ``copy``. Sharing it keeps a value with many shared parts from growing exponentially."""
        if self._walk.containers > _COPIES_BEFORE_SHARING:
            self._walk.copies[id(container)] = (container, copy)
        return copy
