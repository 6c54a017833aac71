"""Describes what a stalled run waits for, and finds the deadlocks that only Python can see."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .._values.cell import Cell
from .background import has_callbacks
from .position import Position, position_of
from .registration import Registration
from .run import Run


class Wait(NamedTuple):
    """Something that the run waits for, the resource that it holds up, and the resources that it needs."""

    what: str
    resource: int | None = None
    on: Sequence[int] = ()


class Deferral:
    """The origin of a deferred output whose resolver has not been called."""

    def __init__(self, position: Position, resolver: Callable[..., None]) -> None:
        self.position, self.resolver = position, weakref.ref(resolver)


def _needs(cell: Cell) -> list[Cell]:
    return [] if cell._node else [need for need in cell._needs if need._state is None]


def root_causes(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Yields what these cells ultimately wait for: resource outputs, awaitables and deferred outputs."""
    left = list(cells)
    seen = set(left)
    while left:
        if not (needs := _needs(cell := left.pop())):
            yield cell
        left += (need for need in needs if need not in seen)
        seen.update(needs)


def _describe(cell: Cell) -> str | None:
    origin = cell._owner.pending.get(cell)
    if isinstance(origin, Deferral):
        return f"the deferred output at {origin.position}"
    position = origin if isinstance(origin, Position) else position_of(origin)
    kind = "output" if position is origin else "apply" if callable(origin) else "coroutine"
    return f"the {kind} at {position}" if position and position.file else None


def _has_no_position(cell: Cell) -> bool:
    """Whether a cell has no source line, as for a plain future. The cell that awaits it is named then."""
    return not cell._node and not _needs(cell) and not _describe(cell)


def _blockers(run: Run, causes: Iterable[Cell]) -> list[int]:
    """The resources of this run whose outputs are among ``causes``."""
    return [cause._node.id for cause in causes if cause._node and cause._owner is run.scheduler]


def waits(run: Run, cells: Iterable[Cell] | None = None) -> list[Wait]:
    """Lists the pending registrations, and the outputs that wait for something other than a resource."""
    found: list[Wait] = []
    in_core: list[Wait] = []
    for cell in list(run.scheduler.pending) if cells is None else cells:
        if isinstance(cell, Registration):
            causes = list(root_causes([cell]))
            origin = next(filter(None, (_describe(cause) for cause in causes if not cause._node)), None)
            awaited = f"{cell.describe_wait()} ({origin})" if origin else cell.describe_wait()
            wait = Wait(awaited, resource=cell.node.id, on=_blockers(run, causes))
            (in_core if cell.awaits_dependencies else found).append(wait)
        elif all(_has_no_position(need) for need in _needs(cell)) and (what := _describe(cell)):
            found.append(Wait(what))
    return found + in_core + (_transform_waits(run) if cells is None else [])


def _transform_waits(run: Run) -> list[Wait]:
    """Lists the pending transforms. Each holds up its resource until the outputs it needs have settled."""
    found = []
    for request, (function, waiter) in run.transforming.items():
        # A timer could cancel an `await`, so the wait is certain only if no timer is pending.
        cell = waiter if isinstance(waiter, Cell) else None if has_callbacks(run) else run.awaited.get(waiter)
        on = _blockers(run, root_causes([cell] if cell else []))
        position = position_of(function)
        what = f"the transform at {position}" if position else "a transform"
        found.append(Wait(what, resource=run.core.transformed_resource(request), on=on))
    return found


def is_running(cell: Cell) -> bool:
    """While the run is idle, whether the callback that settles this cell is among the current callers."""
    return bool(cell._needs) or getattr(cell._owner.pending.get(cell), "cr_running", False)


def deferrals(run: Run) -> dict[Cell, Deferral]:
    """Returns the deferred outputs that have not been resolved."""
    return {cell: it for cell, it in list(run.scheduler.pending.items()) if isinstance(it, Deferral)}


def deadlocks(run: Run) -> list[Wait]:
    """Lists what can never settle: a deferred output whose resolver is gone, or a cycle of outputs."""
    import graphlib

    pending = list(run.scheduler.pending)
    lost = [cell for cell, deferral in deferrals(run).items() if deferral.resolver() is None]
    if lost:
        held = [cell for cell in pending if isinstance(cell, Registration) and lost[0] in root_causes([cell])]
        return [Wait(it.what, resource=it.resource) for it in waits(run, held or lost[:1])]
    try:
        graphlib.TopologicalSorter({cell: _needs(cell) for cell in pending}).prepare()
    except graphlib.CycleError as cycle:
        member = next(filter(None, map(_describe, cycle.args[1])), "an output")
        return [Wait(f"{member}, which waits for itself,")]
    return []
