// Copies a value with every promise and output in it replaced by what it settles to.

import { allJoined, Cell, type Owner, plainResult, type Resources, type Result } from "./cell";
import { label } from "./generated-codes";
import { containsUnknowns, emptyCopy, isOutput } from "./markers";
import { cellOf, conclude, follow, visible } from "./derive";

/** A cell of `value` with everything in it resolved. */
export function toCell(owner: Owner, value: unknown): Cell {
  const plain = unwrap(value, { container: undefined, outer: undefined, walk: { owner, count: 0 } });
  return plain instanceof Cell ? plain : Cell.of(plain, !containsUnknowns(plain));
}

/** The containers that a value is inside of, innermost first. */
interface Ancestors {
  readonly container: object | undefined;
  readonly outer: Ancestors | undefined;
  readonly walk: Walk;
}

/** After many copies, a container that occurs again reuses its copy, or shared parts could grow exponentially. */
interface Walk {
  readonly owner: Owner;
  count: number;
  copies?: Map<object, unknown>;
}

const MANY_COPIES = 100_000;

const CIRCULAR = "This value contains itself, so no output can hold a copy of it. Leave out the circular reference";

/** Deeper containers are not copied. That is far past what can be sent, so the core refuses them by path. */
export const DEEPEST_COPY = 1000;

/** A plain copy of `value` or, if something in it is still to come, a cell of that copy. */
function unwrap(value: any, outer: Ancestors): unknown {
  if (typeof value !== "object" || value === null) return value;
  const { walk } = outer;
  if (isOutput(value)) {
    const source = cellOf(value);
    const cell = new Cell(walk.owner, source.sources);
    return cell.after(source, (from) => unwrapInto(cell, from, outer));
  }
  if (value.__pulumiResource === true || value.__pulumiUnknown === true) return value;
  if (value instanceof Promise) {
    const cell = new Cell(walk.owner);
    return cell.afterPromise(value, (value) => unwrapInto(cell, plainResult(value), outer));
  }

  let depth = 0;
  for (let ancestor = outer; ancestor.outer; ancestor = ancestor.outer, depth++) {
    if (ancestor.container === value) throw new Error(label("invalid-value", CIRCULAR));
  }
  if (depth > DEEPEST_COPY) return value;
  if (++walk.count > MANY_COPIES && (walk.copies ??= new Map()).has(value)) return walk.copies.get(value);
  const inside = { container: value, outer, walk };
  const copy = emptyCopy(value);
  let entries: PendingEntry[] | undefined;
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  for (let index = 0; index < (keys ?? value).length; index++) {
    const key = keys ? keys[index] : index;
    const given = value[key];
    const isRaw = typeof given === "object" && isOutput(given);
    const item = (copy[key] = isRaw ? cellOf(given) : unwrap(given, inside));
    if (item instanceof Cell) (entries ??= []).push({ key, source: item, isRaw });
  }
  const result = entries ? fill(copy, entries, inside) : copy;
  walk.copies?.set(value, result);
  return result;
}

function unwrapInto(cell: Cell, from: Result, outer: Ancestors): void {
  const plain = unwrap(visible(from), outer);
  if (plain instanceof Cell) follow(cell, plain, from);
  else conclude(cell, plain, from, true);
}

/** An entry of a copy whose value is still pending. */
interface PendingEntry {
  readonly key: string | number;
  readonly source: Cell;
  /** Whether the source is the program's own output, whose value has yet to be unwrapped. */
  readonly isRaw: boolean;
}

/** A copy that waits for its pending entries, with the secrecy and dependencies of those that have arrived. */
interface PendingCopy {
  readonly cell: Cell;
  readonly container: any;
  readonly outer: Ancestors;
  readonly deps: Resources[];
  left: number;
  known: boolean;
  secret: boolean;
}

interface Place {
  readonly pendingCopy: PendingCopy;
  readonly key: string | number;
}

/** A cell of `container` that settles once each pending entry has its value. */
function fill(container: any, entries: PendingEntry[], outer: Ancestors): Cell {
  const cell = new Cell(outer.walk.owner, allJoined(entries.map((hole) => hole.source.sources)));
  const deps: PendingCopy["deps"] = [];
  const pendingCopy: PendingCopy = { cell, container, outer, deps, left: entries.length, known: true, secret: false };
  entries.forEach(({ key, source, isRaw }) => cell.after(source, isRaw ? putRaw : put, { pendingCopy, key }));
  return cell;
}

function putRaw(part: Result, place: Place): void {
  const unwrapped = new Cell(place.pendingCopy.outer.walk.owner);
  unwrapInto(unwrapped, part, place.pendingCopy.outer);
  place.pendingCopy.cell.after(unwrapped, put, place);
}

function put(part: Result, { pendingCopy, key }: Place): void {
  pendingCopy.container[key] = part.value;
  pendingCopy.known &&= part.known;
  pendingCopy.secret ||= part.secret;
  pendingCopy.deps.push(part.deps);
  if (--pendingCopy.left > 0) return;
  const { cell, container: value, known, secret, deps } = pendingCopy;
  conclude(cell, value, { value, known, secret, deps: allJoined(deps) });
}
