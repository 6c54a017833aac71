// Records what a transform or a transformation changed, so that the core can check the change and name its source.

import { definitionOf } from "../run/definitions";
import type { Edit, Position } from "../values/native";
import { OPTION_KINDS } from "./generated-options";
import { asList } from "./options";
import type { ResourceTransformation, ResourceTransformationArgs, ResourceTransformationResult } from "./transforms";

type Options = Record<string, any>;

const LISTS = [...OPTION_KINDS].filter(([, kind]) => kind === "Paths" || kind === "Names").map(([name]) => name);

/** A copy of a resource's options from before a transform ran, since the transform may change them in place. */
export class OptionsSnapshot {
  readonly #options: Options;
  readonly #lists: Set<unknown>[];

  constructor(opts: Options) {
    this.#options = { ...opts };
    this.#lists = LISTS.map((name) => new Set(asList(opts[name])));
  }

  /** The paths and names that are new in `opts`. */
  added(opts: Options): string[] {
    const added = LISTS.flatMap((name, at) => asList(opts[name]).filter((text) => !this.#lists[at].has(text)));
    return added.filter((text) => typeof text === "string");
  }

  isSame(opts: Options, name: string): boolean {
    return opts[name] === this.#options[name];
  }

  /** Where `func` is defined, if it made a change that could cause a warning. The search is too slow to do always. */
  positionIfSuspect(func: unknown, opts: Options): Position | undefined {
    const isNew = (name: string) => opts[name] !== undefined && this.#options[name] === undefined;
    const isSuspect = this.added(opts).length > 0 || !this.isSame(opts, "parent") || Object.keys(opts).some(isNew);
    return isSuspect ? definitionOf(func) : undefined;
  }
}

/** The keys and leaves of plain objects and lists, in order. No getter is called. */
function flatten(value: any, into: unknown[] = [], seen = new Set<object>()): unknown[] {
  const prototype = typeof value === "object" && value !== null && Object.getPrototypeOf(value);
  const isPlain = Array.isArray(value) || prototype === null || (prototype && !Object.getPrototypeOf(prototype));
  if (!isPlain || seen.has(value)) return (into.push(value), into);
  seen.add(value);
  for (const [key, { value: inner, get }] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
    if ((get ?? inner) === undefined) continue;
    into.push(key);
    flatten(get ?? inner, into, seen);
  }
  return into;
}

/**
 * Calls a transformation, and appends to `edits` any change that the core has to check.
 *
 * @param own Whether the transformation is in the resource's own options.
 * @param remote Whether the resource is a remote component. There a transformation that changes nothing is a mistake.
 */
export function runTransformation(
  transformation: ResourceTransformation,
  args: ResourceTransformationArgs,
  { own, remote, edits }: { own: boolean; remote: boolean; edits: Edit[] },
): ResourceTransformationResult | undefined {
  const given = { props: args.props, opts: args.opts };
  const before = new OptionsSnapshot(given.opts);
  const parts = own && remote ? flatten([given.props, given.opts]) : undefined;
  const result = transformation(args);
  const { props, opts = {} } = result || given;
  const added = before.added(opts);
  const after = parts && flatten([props, opts]);
  const changed = !after || after.length !== parts.length || after.some((part, at) => !Object.is(part, parts[at]));
  if (added.length > 0) edits.push({ position: definitionOf(transformation), own, changed, added });
  else if (!changed) edits.push({ own, changed, added });
  return result;
}
