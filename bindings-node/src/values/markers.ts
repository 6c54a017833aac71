// Recognises special values by marker properties, which work across copies of either SDK.

import { types } from "node:util";

class Unknown {
  readonly __pulumiUnknown = true;
}

export const unknown: object = new Unknown();

export function isOutput(value: any): boolean {
  return value?.__pulumiOutput === true;
}

function isPrimitive(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

export function containsUnknowns(root: unknown): boolean {
  if (isPrimitive(root)) return false;
  if (Array.isArray(root) && root.every(isPrimitive)) return false;
  // Iterating a set also visits the members that are added meanwhile, each once.
  const found = new Set<any>([root]);
  for (const value of found) {
    if (value.__pulumiOutput === true || value.__pulumiResource === true || ArrayBuffer.isView(value)) continue;
    if (value.__pulumiUnknown === true) return true;
    for (const item of Array.isArray(value) ? value : Object.values(value)) {
      if (!isPrimitive(item)) found.add(item);
    }
  }
  return false;
}

/** The encoder's tag for a Date, a collection or a buffer, which loses its content when it is sent as a map. */
export type Loss = "D" | "C" | "B";

/** `output()` copies a `Date` into a plain object. This remembers the original kind, for the warning. */
const copies = new WeakMap<object, Loss>();

export function lossOf(value: object): Loss | undefined {
  if (Object.getPrototypeOf(value) === Object.prototype) return copies.get(value);
  if (types.isDate(value)) return "D";
  if (types.isMap(value) || types.isSet(value)) return "C";
  return ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value) ? "B" : undefined;
}

/** An empty list or map to copy `value` into. */
export function emptyCopy(value: object): any {
  if (Array.isArray(value)) return [];
  const [copy, loss] = [{}, lossOf(value)];
  if (loss) copies.set(copy, loss);
  return copy;
}
