"""Says what a run that stands still is waiting for, and finds the two proofs that only Python has."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Iterator

from .._native import Wait
from .._values.cell import Cell
from .background import has_callbacks
from .position import Position, whereabouts
from .registration import Registration
from .run import Run


class Deferral:
    """The origin of a deferred output that has yet to be tied to its source."""

    def __init__(self, position: Position, resolver: Callable[..., None]) -> None:
        self.position, self.resolver = position, weakref.ref(resolver)


def _needs(cell: Cell) -> list[Cell]:
    return [] if cell._node else [need for need in cell._needs if need._state is None]


def ends(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Yields what these cells wait for at bottom: resources' outputs, awaitables and deferred outputs."""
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
    position = origin if isinstance(origin, Position) else whereabouts(origin)
    kind = "output" if position is origin else "apply" if callable(origin) else "coroutine"
    return f"the {kind} at {position}" if position and position.file else None


def _is_nameless(cell: Cell) -> bool:
    """A bare future has no line of its own, so whatever waits for it stands in."""
    return not cell._node and not _needs(cell) and not _describe(cell)


def waits(run: Run, cells: Iterable[Cell] | None = None) -> list[Wait]:
    """Lists the open registrations, and the outputs that wait for something other than a resource."""
    found: list[Wait] = []
    in_core: list[Wait] = []
    for cell in list(run.scheduler.pending) if cells is None else cells:
        if isinstance(cell, Registration):
            bottom = list(ends([cell]))
            on = [end._node.id for end in bottom if end._node and end._owner is run.scheduler]
            origin = next(filter(None, (_describe(end) for end in bottom if not end._node)), None)
            holdup = f"{cell.holdup()} ({origin})" if origin else cell.holdup()
            (in_core if cell.awaits_dependencies else found).append(
                Wait(holdup, resource=cell.node.id, on=on)
            )
        elif all(_is_nameless(need) for need in _needs(cell)) and (what := _describe(cell)):
            found.append(Wait(what))
    return found + in_core + (_transform_waits(run) if cells is None else [])


def _transform_waits(run: Run) -> list[Wait]:
    """A transform holds up its resource until the outputs in its result, or one that it awaits, settle."""
    found = []
    for question, (function, waiter) in run.transforming.items():
        # A timer could cancel an await, so that is certain only without one.
        cell = waiter if isinstance(waiter, Cell) else None if has_callbacks(run) else run.awaited.get(waiter)
        on = [
            end._node.id for end in ends([cell] if cell else []) if end._node and end._owner is run.scheduler
        ]
        position = whereabouts(function)
        what = f"the transform at {position}" if position else "a transform"
        found.append(Wait(what, resource=run.core.transformed_resource(question), on=on))
    return found


def is_running(cell: Cell) -> bool:
    """In a lull, whether the callback of a cell that needs no other is further up the stack."""
    return bool(cell._needs) or getattr(cell._owner.pending.get(cell), "cr_running", False)


def deferrals(run: Run) -> dict[Cell, Deferral]:
    """Returns the deferred outputs that have not been resolved."""
    return {cell: it for cell, it in list(run.scheduler.pending.items()) if isinstance(it, Deferral)}


def hopeless(run: Run) -> list[Wait]:
    """Lists what can never settle: a deferred output whose resolver is gone, or a cycle of outputs."""
    import graphlib

    pending = list(run.scheduler.pending)
    lost = [cell for cell, deferral in deferrals(run).items() if deferral.resolver() is None]
    if lost:
        held = [cell for cell in pending if isinstance(cell, Registration) and lost[0] in ends([cell])]
        return [Wait(it.what, resource=it.resource) for it in waits(run, held or lost[:1])]
    try:
        graphlib.TopologicalSorter({cell: _needs(cell) for cell in pending}).prepare()
    except graphlib.CycleError as cycle:
        member = next(filter(None, map(_describe, cycle.args[1])), "an output")
        return [Wait(f"{member}, which waits for itself,")]
    return []
