/**
 * Turns lists of inputs into objects.
 *
 * @module
 */

import { type Output, output } from "./output";
import type { Input } from "./output-types";

function pairs(iter: unknown, selector: (item: any) => unknown): Output<[string, any][]> {
  const selected = output(iter as any[]).apply((items) => output(Array.from(items, (item) => selector(item))));
  // The language's own message would quote the value, which may be a secret.
  return selected.apply((entries: any[]) => {
    if (entries.every(Array.isArray)) return entries;
    throw new TypeError("The selector gave something other than a pair. Return [key, value] for each item");
  }) as any;
}

/** An object with the key and value that `selector` gives for each item. Of two equal keys, the later counts. */
export function toObject<T, V>(
  iter: Input<Input<T>[]>,
  selector: (t: T) => Input<[Input<string>, Input<V>]>,
): Output<Record<string, V>> {
  return pairs(iter, selector).apply((entries) => Object.fromEntries(entries));
}

/** An object with, for each key that `selector` gives, the list of the values that it gives with that key. */
export function groupBy<T, V>(
  iter: Input<Input<T>[]>,
  selector: (t: T) => Input<[Input<string>, Input<V>]>,
): Output<Record<string, V[]>> {
  return pairs(iter, selector).apply((entries) => {
    const groups: Record<string, V[]> = Object.create(null);
    for (const [key, value] of entries) (groups[key] ??= []).push(value);
    return { ...groups };
  });
}
