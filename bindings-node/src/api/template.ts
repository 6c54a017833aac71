// Describes text that is built from outputs, so that a plan can compare its known parts while the rest is unknown.
// The format is in core/src/trace/template.rs.

import type { Run } from "../run/run";
import { Cell } from "../values/cell";
import { isOutput } from "../values/markers";

const OPAQUE = { opaque: true };
/** Deeper operands are opaque. The core's parser takes 128 levels, and an object needs three. */
const MAX_DEPTH = 30;

/** Gives `text`, which `operation` makes of `operands`, its template as its origin. Only the simulator needs it. */
export function describe(run: Run, text: Cell, operation: string, operands: unknown[]): void {
  if (!run.within || text.sources.length === 0) return;
  const early = snapshot(operands, 0);
  const template = (copy: unknown) => JSON.stringify([operation, ...(render(run, copy) as unknown[])]);
  const get = () => {
    if (text.take().known) return undefined;
    // The operation reads its operands some time after the call, so they mustn't have changed since.
    const late = template(snapshot(operands, 0));
    return late === template(early) ? late : undefined;
  };
  Object.defineProperty(text, "origin", { get });
}

/** A copy of the arrays and plain objects in `value`, with a cell for each output. */
function snapshot(value: any, depth: number): unknown {
  if (value === undefined) return { fields: "undefined" };
  if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value)) return value;
  if (typeof value !== "object" || depth > MAX_DEPTH) return OPAQUE;
  if (isOutput(value)) return (value as any).__cell?.() ?? OPAQUE;
  if (Array.isArray(value)) return Array.from(value, (item) => snapshot(item, depth + 1));
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return OPAQUE;
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, field]) => field.enumerable);
  return { fields: fields.map(([key, field]) => [key, field.get ? OPAQUE : snapshot(field.value, depth + 1)]) };
}

/** Puts each cell's value in its place, or its origin if it is unknown. */
function render(run: Run, part: any): unknown {
  if (Array.isArray(part)) return part.map((item) => render(run, item));
  if (!(part instanceof Cell)) return part?.fields ? { fields: render(run, part.fields) } : part;
  if (!part.settled) return OPAQUE;
  const { value, known } = part.take();
  if (known) return render(run, snapshot(value, 0));
  const { origin } = part;
  return origin ? { output: [run.idOf(part.sources[0]), origin] } : OPAQUE;
}
