// Objects that don't survive being read as a plain map of their own properties.

import { types } from "node:util";

/** The letters by which the native module knows each kind. */
export type Loss = "D" | "C" | "B";

/** `output()` copies a `Date` into a plain object, and the warning must outlive that. */
const copies = new WeakMap<object, Loss>();
let anyCopies = false;

export function rememberLoss(copy: object, loss: Loss): void {
  copies.set(copy, loss);
  anyCopies = true;
}

export function lossOf(value: object): Loss | undefined {
  if (Object.getPrototypeOf(value) === Object.prototype) return anyCopies ? copies.get(value) : undefined;
  if (types.isDate(value)) return "D";
  if (types.isMap(value) || types.isSet(value)) return "C";
  return ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value) ? "B" : undefined;
}
