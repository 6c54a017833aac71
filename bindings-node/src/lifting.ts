// The output object, and `derive`. With `toCell`, that is what every other operation is made of.

import { AsyncResource } from "node:async_hooks";

import { Cell, joined, type Result } from "./cell";
import { loadOfficial } from "./official";
import type { Resource } from "./resource";
import { toCell } from "./unwrap";
import { errorOutputString } from "./utils";
import { Work } from "./work";

class Unknown {
  readonly __pulumiUnknown = true;
}

export const unknown: object = new Unknown();

function isPrimitive(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

export function containsUnknowns(root: unknown): boolean {
  if (isPrimitive(root)) return false;
  if (Array.isArray(root) && root.every(isPrimitive)) return false;
  // A set visits what is added to it on the way, and each member once.
  const found = new Set<any>([root]);
  for (const value of found) {
    if (value.__pulumiOutput === true || value.__pulumiResource === true || ArrayBuffer.isView(value)) continue;
    if (value.__pulumiUnknown === true) return true;
    for (const item of Array.isArray(value) ? value : Object.values(value)) {
      if (typeof item === "object" && item !== null) found.add(item);
    }
  }
  return false;
}

/** @internal */
export function isOutput(value: any): value is OutputImpl {
  return value?.__pulumiOutput === true;
}

function misuse(method: string): string {
  return `Calling [${method}] on an output can't give its value: use apply, interpolate or jsonStringify.`;
}

/**
 * A program that puts an output into a string by mistake sends this text as an input. Other words would be a change
 * to that resource, so they come from the official package, wherever it is installed.
 */
function placeholder(method: "toString" | "toJSON"): string {
  try {
    return loadOfficial().output(0)[method]();
  } catch {
    return misuse(method);
  }
}

/** Thrown when an output is turned into a string while `PULUMI_ERROR_OUTPUT_STRING` is set. */
export class OutputToStringError extends Error {
  /** @internal */
  readonly __pulumiOutputToStringError = true;

  constructor() {
    super(misuse("toString"));
  }

  /** Whether `obj` is an `OutputToStringError`. */
  static isInstance(obj: any): obj is OutputToStringError {
    return obj?.__pulumiOutputToStringError === true;
  }
}

type Resources = Resource | Iterable<Resource>;

function listOf(resources: Resources): Resource[] {
  return Array.isArray(resources) || resources instanceof Set ? [...resources] : [resources as Resource];
}

/** A cell from the promises that the official `Output` constructor takes. */
function fromPromises(
  resources: Resources,
  value: unknown,
  isKnown: unknown,
  isSecret: unknown,
  allResources: Promise<Resources> | undefined,
): Cell {
  const cell = new Cell(listOf(resources));
  return cell.afterPromise(Promise.all([value, isKnown, isSecret, allResources]), ([value, known, secret, more]) => {
    const deps = joined(cell.sources, listOf(more ?? []));
    conclude(cell, value, { value, known: Boolean(known), secret: secret === true, deps });
  });
}

/** @internal */
export class OutputImpl {
  // Programs spread, clone and deep-merge objects with outputs in them, and officially such a copy still works as an
  // input. So both are own and enumerable, and the cell is behind a function, which every copier leaves alone.
  readonly __pulumiOutput = true;
  __cell: () => Cell;

  constructor(
    source: Cell | Resources,
    value?: Promise<unknown>,
    isKnown?: Promise<boolean>,
    isSecret?: Promise<boolean>,
    allResources?: Promise<Resources>,
  ) {
    const cell = source instanceof Cell ? source : fromPromises(source, value, isKnown, isSecret, allResources);
    this.__cell = () => cell;
  }

  static create(value: unknown): OutputImpl {
    return new OutputImpl(toCell(value));
  }

  static isInstance(value: unknown): boolean {
    return isOutput(value);
  }

  apply(func: (value: any) => unknown, runWithUnknowns = false): OutputImpl {
    const cell = derive(this.__cell(), func, runWithUnknowns);
    Work.current.expectCell(cell, func);
    return new OutputImpl(cell);
  }

  get(): never {
    throw new Error("An output's `get` works only inside a serialized function. During a run, use `apply`.");
  }

  async promise(withUnknowns = false): Promise<any> {
    const { value, known } = await this.__cell().promise();
    return known || withUnknowns || !containsUnknowns(value) ? value : undefined;
  }

  get isKnown(): Promise<boolean> {
    return this.__cell()
      .promise()
      .then((result) => result.known);
  }

  get isSecret(): Promise<boolean> {
    return this.__cell()
      .promise()
      .then((result) => result.secret);
  }

  set isSecret(secret: Promise<boolean>) {
    const cell = withSecrecy(this.__cell(), secret);
    this.__cell = () => cell;
  }

  resources(): Set<Resource> {
    return new Set(this.__cell().sources);
  }

  async allResources(): Promise<Set<Resource>> {
    return new Set((await this.__cell().promise()).deps);
  }

  toString(): string {
    if (errorOutputString) throw new OutputToStringError();
    return placeholder("toString");
  }

  toJSON(): string {
    if (errorOutputString) throw new Error(misuse("toJSON"));
    return placeholder("toJSON");
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return "Output<T>";
  }
}

/** Names that runtimes and serializers probe for, and that must therefore not look present. */
const PROBED = /^(__|(then|doNotCapture|deploymentOnlyModule)$)/;

// One proxy at the end of the prototype chain lifts properties for every output.
Object.setPrototypeOf(
  OutputImpl.prototype,
  new Proxy(
    {},
    {
      get(target, key, receiver) {
        if (typeof key === "symbol" || key in target) return Reflect.get(target, key, receiver);
        if (PROBED.test(key) || !Object.hasOwn(receiver, "__cell")) return undefined;
        const pick = (value: any) => (value?.__pulumiUnknown === true ? unknown : value?.[key]);
        return new OutputImpl(derive(receiver.__cell(), pick, true));
      },
    },
  ),
);

/** @internal The cell of an output, be it ours or one made by the official package. */
export function cellOf(output: any): Cell {
  return (
    output.__cell?.() ??
    fromPromises(output.resources(), output.promise(true), output.isKnown, output.isSecret, output.allResources?.())
  );
}

/** @internal Settles `cell` with `value`, or with what it holds if it is an output, keeping the marks of `from`. */
export function conclude(cell: Cell, value: unknown, from: Result, known = from.known): void {
  if (isOutput(value)) follow(cell, cellOf(value), from);
  else cell.settle({ value, known: known && !containsUnknowns(value), secret: from.secret, deps: from.deps });
}

/** @internal Settles `cell` as `source` does, adding the marks of `from`. */
export function follow(cell: Cell, source: Cell, from: Result): void {
  cell.after(source, ({ value, known, secret, deps }) =>
    cell.settle({ value, known, secret: secret || from.secret, deps: joined(from.deps, deps) }),
  );
}

/** @internal An unknown result's known parts, or the marker if it has none. */
export function visible({ value, known }: Result): unknown {
  return known || containsUnknowns(value) ? value : unknown;
}

interface Derivation {
  readonly cell: Cell;
  readonly func: (value: any) => any;
  readonly runWithUnknowns: boolean;
  readonly context: AsyncResource;
}

/** @internal The async context of the running code. A callback must see the `AsyncLocalStorage` of its author. */
export function currentContext(): AsyncResource {
  return new AsyncResource("ferrule");
}

/** @internal */
export function derive(source: Cell, func: (value: any) => any, runWithUnknowns = false): Cell {
  const cell = new Cell(source.sources);
  return cell.after(source, runDerivation, { cell, func, runWithUnknowns, context: currentContext() });
}

function runDerivation(from: Result, { cell, func, runWithUnknowns, context }: Derivation): void {
  if (!from.known && !runWithUnknowns) return cell.settle({ ...from, value: undefined });
  const made = context.runInAsyncScope(func, undefined, visible(from));
  if (isOutput(made) || typeof made?.then !== "function") conclude(cell, made, from, true);
  else cell.afterPromise(made, (value) => conclude(cell, value, from, true));
}

/** @internal */
export function withSecrecy(source: Cell, secret: boolean | Promise<boolean>): Cell {
  const cell = new Cell(source.sources);
  if (typeof secret === "boolean") return cell.after(source, (from) => cell.settle({ ...from, secret }));
  const flag = toCell(secret);
  return cell.after(flag, ({ value }) => cell.after(source, (from) => cell.settle({ ...from, secret: value })));
}
