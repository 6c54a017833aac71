// The output object, and the two operations that all the others are made of: `derive` and `unwrap`.

import { allJoined, Cell, joined, plainResult, type Result, Work } from "./cell";
import { lossOf, rememberLoss } from "./loss";
import { loadOfficial } from "./official";
import type { Resource } from "./resource";
import { errorOutputString } from "./utils";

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
    cell.listen(Work.current.expect(func));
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

/** Settles `cell` with `value`, or with what it holds if it is an output, keeping the marks of `from`. */
function conclude(cell: Cell, value: unknown, from: Result, known = from.known): void {
  if (isOutput(value)) follow(cell, cellOf(value), from);
  else cell.settle({ value, known: known && !containsUnknowns(value), secret: from.secret, deps: from.deps });
}

function follow(cell: Cell, source: Cell, from: Result): void {
  cell.after(source, ({ value, known, secret, deps }) =>
    cell.settle({ value, known, secret: secret || from.secret, deps: joined(from.deps, deps) }),
  );
}

/** An unknown result's known parts, or the marker if it has none. */
function visible({ value, known }: Result): unknown {
  return known || containsUnknowns(value) ? value : unknown;
}

/** @internal */
export function derive(source: Cell, func: (value: any) => any, runWithUnknowns = false): Cell {
  const cell = new Cell(source.sources);
  return cell.after(source, (from) => {
    if (!from.known && !runWithUnknowns) return cell.settle({ ...from, value: undefined });
    const made = func(visible(from));
    if (isOutput(made) || typeof made?.then !== "function") conclude(cell, made, from, true);
    else cell.afterPromise(made, (value) => conclude(cell, value, from, true));
  });
}

/** @internal */
export function withSecrecy(source: Cell, secret: boolean | Promise<boolean>): Cell {
  const cell = new Cell(source.sources);
  if (typeof secret === "boolean") return cell.after(source, (from) => cell.settle({ ...from, secret }));
  const flag = toCell(secret);
  return cell.after(flag, ({ value }) => cell.after(source, (from) => cell.settle({ ...from, secret: value })));
}

/** @internal A cell of `value` with everything in it resolved. */
export function toCell(value: unknown): Cell {
  const plain = unwrap(value, undefined);
  return plain instanceof Cell ? plain : Cell.of(plain, !containsUnknowns(plain));
}

/** The containers that a value is inside of, innermost first. */
type Ancestors = { readonly container: object; readonly outer: Ancestors; readonly walk: Walk } | undefined;

/** Once a walk has made many copies, a container that it meets again keeps its copy, or sharing could explode. */
interface Walk {
  count: number;
  copies?: Map<object, unknown>;
}

const MANY_COPIES = 100_000;

/** @internal Deeper containers are left as they are. That is far past what can be sent, so the core names the place. */
export const DEEPEST_COPY = 1000;

/** A plain copy of `value` or, if something in it is still to come, a cell of that copy. */
function unwrap(value: any, outer: Ancestors): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (isOutput(value)) {
    const source = cellOf(value);
    const cell = new Cell(source.sources);
    return cell.after(source, (from) => unwrapInto(cell, from, outer));
  }
  if (value.__pulumiResource === true || value.__pulumiUnknown === true) return value;
  if (value instanceof Promise) {
    const cell = new Cell();
    return cell.afterPromise(value, (value) => unwrapInto(cell, plainResult(value), outer));
  }

  let depth = 0;
  for (let ancestor = outer; ancestor; ancestor = ancestor.outer, depth++) {
    if (ancestor.container === value) throw new Error("Cannot create an Output from a circular structure");
  }
  if (depth > DEEPEST_COPY) return value;
  const walk: Walk = outer?.walk ?? { count: 0 };
  if (++walk.count > MANY_COPIES && (walk.copies ??= new Map()).has(value)) return walk.copies.get(value);
  const inside = { container: value, outer, walk };
  const isList = Array.isArray(value);
  const copy: any = isList ? [] : {};
  const loss = isList ? undefined : lossOf(value);
  if (loss) rememberLoss(copy, loss);
  let holes: Hole[] | undefined;
  const keys = isList ? undefined : Object.keys(value);
  for (let index = 0; index < (keys ?? value).length; index++) {
    const key = keys ? keys[index] : index;
    const given = value[key];
    const isRaw = typeof given === "object" && isOutput(given);
    const item = (copy[key] = isRaw ? cellOf(given) : unwrap(given, inside));
    if (item instanceof Cell) (holes ??= []).push({ key, source: item, isRaw });
  }
  const result = holes ? fill(copy, holes, inside) : copy;
  walk.copies?.set(value, result);
  return result;
}

function unwrapInto(cell: Cell, from: Result, outer: Ancestors): void {
  const plain = unwrap(visible(from), outer);
  if (plain instanceof Cell) follow(cell, plain, from);
  else conclude(cell, plain, from, true);
}

/** A place in a copy whose value is still to come. */
interface Hole {
  readonly key: string | number;
  readonly source: Cell;
  /** Whether the source is the program's own output, whose value has yet to be unwrapped. */
  readonly isRaw: boolean;
}

/** A cell of `container`, once each hole in it has its value. */
function fill(container: any, holes: Hole[], outer: Ancestors): Cell {
  const cell = new Cell(allJoined(holes.map((hole) => hole.source.sources)));
  const deps: (readonly Resource[])[] = [];
  let known = true;
  let secret = false;
  const put = (key: string | number, part: Result) => {
    container[key] = part.value;
    known &&= part.known;
    secret ||= part.secret;
    if (deps.push(part.deps) < holes.length) return;
    conclude(cell, container, { value: container, known, secret, deps: allJoined(deps) });
  };
  holes.forEach(({ key, source, isRaw }) =>
    cell.after(source, (part) => {
      if (!isRaw || (part.known && isPrimitive(part.value))) return put(key, part);
      const unwrapped = new Cell();
      unwrapInto(unwrapped, part, outer);
      cell.after(unwrapped, (whole) => put(key, whole));
    }),
  );
  return cell;
}
