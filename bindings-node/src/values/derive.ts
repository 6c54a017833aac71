// The ways to derive one cell from another. Every operation on outputs is made of these and `toCell`.

import { AsyncResource } from "node:async_hooks";

import { Cell, joined, type Owner, type Result } from "./cell";
import { soon } from "./clock";
import { containsUnknowns, isOutput, unknown } from "./markers";

function listOf(resources: object): object[] {
  return Array.isArray(resources) || resources instanceof Set ? [...resources] : [resources];
}

/** A cell from what the official `Output` constructor takes: resources, and promises of the result's parts. */
export function fromPromises(owner: Owner | undefined, resources: object, ...parts: unknown[]): Cell {
  const cell = new Cell(owner, listOf(resources));
  return cell.afterPromise(Promise.all(parts), ([value, known, secret, more]) => {
    const deps = joined(cell.sources, listOf(more ?? []));
    conclude(cell, value, { value, known: Boolean(known), secret: secret === true, deps });
  });
}

/** The cell of an output, whether Ferrule or the official package made it. */
export function cellOf(output: any): Cell {
  if (output.__cell) return output.__cell();
  const { isKnown, isSecret } = output;
  return fromPromises(undefined, output.resources(), output.promise(true), isKnown, isSecret, output.allResources?.());
}

/** Settles `cell` with `value`, or its content if it is an output, keeping the secrecy and dependencies of `from`. */
export function conclude(cell: Cell, value: unknown, from: Result, known = from.known): void {
  if (isOutput(value)) follow(cell, cellOf(value), from);
  else cell.settle({ value, known: known && !containsUnknowns(value), secret: from.secret, deps: from.deps });
}

/** Settles `cell` as `source` does, adding the secrecy and dependencies of `from`. */
export function follow(cell: Cell, source: Cell, from: Result): void {
  cell.after(source, ({ value, known, secret, deps }) =>
    cell.settle({ value, known, secret: secret || from.secret, deps: joined(from.deps, deps) }),
  );
}

/** An unknown result's known parts, or the marker if it has none. */
export function visible({ value, known }: Result): unknown {
  return known || containsUnknowns(value) ? value : unknown;
}

/** The async context of the running code. A callback or a getter must see the `AsyncLocalStorage` of its author. */
export function currentContext(): AsyncResource {
  return new AsyncResource("ferrule");
}

type Callback = (value: any) => any;

interface Derivation {
  readonly cell: Cell;
  readonly func: Callback;
  readonly runWithUnknowns: boolean;
  readonly context: AsyncResource;
}

/** A cell of what `func` makes of the value of `source`. */
export function derive(owner: Owner, source: Cell, func: Callback, runWithUnknowns = false, ticks = 1): Cell {
  const cell = new Cell(owner, source.sources);
  return cell.after(source, runDerivation, { cell, func, runWithUnknowns, context: currentContext() }, ticks);
}

function runDerivation(from: Result, { cell, func, runWithUnknowns, context }: Derivation): void {
  if (!from.known && !runWithUnknowns) return cell.settle({ ...from, value: undefined });
  const made = context.runInAsyncScope(func, undefined, visible(from));
  if (isOutput(made) || typeof made?.then !== "function") conclude(cell, made, from, true);
  else cell.afterPromise(made, (value) => conclude(cell, value, from, true));
}

// A callback of `apply` may change an object that a resource is still reading, one value in each microtask. So it runs
// as many microtasks late as the official SDK's does: 4 after a settled output, 10 after a new one, 15 after an apply.
const APPLY_TICKS = 4;
const LINK_TICKS = 6;
const CHAIN_TICKS = 5;

/** {@link derive} for a callback of the program's own. */
export function applied(owner: Owner, source: Cell, func: Callback, runWithUnknowns: boolean): Cell {
  const ticks = APPLY_TICKS + source.extraTicks + (source.settled ? 0 : LINK_TICKS);
  const cell = derive(owner, source, func, runWithUnknowns, ticks);
  cell.extraTicks = CHAIN_TICKS;
  return cell;
}

/** Gives a cell of a plain value the delay that a new official output has. */
export function fresh(cell: Cell): Cell {
  const age = () => void (--cell.extraTicks > 0 && soon(age));
  if (cell.settled) soon(age);
  cell.extraTicks = cell.settled ? LINK_TICKS : 0;
  return cell;
}

/** The result of `source`, secret or not as `secret` says. */
export function withSecrecy(owner: Owner, source: Cell, secret: boolean | Promise<boolean>): Cell {
  const cell = new Cell(owner, source.sources);
  const mark = (secret: boolean) => cell.after(source, (from) => cell.settle({ ...from, secret }));
  return typeof secret === "boolean" ? mark(secret) : cell.afterPromise(secret, mark);
}
