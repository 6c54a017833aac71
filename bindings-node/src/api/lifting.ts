// The class behind `Output`. Reading a property that it lacks gives an output of that property of its value.

import { loadOfficial } from "../run/official";
import { Run } from "../run/run";
import { attempt } from "../values/attempt";
import { Cell } from "../values/cell";
import { containsUnknowns, isOutput, unknown } from "../values/markers";
import { applied, derive, fresh, fromPromises, withSecrecy } from "../values/derive";
import { toCell } from "../values/unwrap";
import { errorOutputString } from "./utils";

/** The core recognises a stringified output by the first words of this text. */
function misuse(method: string): string {
  return `Calling [${method}] on an output can't give its value: use apply, interpolate or jsonStringify.`;
}

/**
 * A program that puts an output into a string by mistake sends this text as an input. Different text would be a diff on
 * that resource, so the text comes from the official package if that is installed.
 */
function officialText(method: "toString" | "toJSON"): string {
  return attempt(() => loadOfficial().output(0)[method]()) ?? misuse(method);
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

/** A bound function takes half the memory of a closure. */
function itself(this: Cell): Cell {
  return this;
}

/** @internal Finds the cell of the output that it is called on. All of a resource's outputs share one. */
export type CellFinder = (this: OutputImpl) => Cell;

/** @internal */
export class OutputImpl {
  // Programs spread, clone and deep-merge objects that hold outputs, and in the official SDK such a copy still works.
  // So these fields are own and enumerable, and the cell is behind a function, which no copier clones.
  readonly __pulumiOutput = true;
  __cell: CellFinder;
  /** For a resource's own output, its name. */
  __key = "";

  /** The official constructor takes resources, then promises of the value, `isKnown`, `isSecret` and more resources. */
  constructor(source: Cell | CellFinder | object, ...parts: unknown[]) {
    if (typeof source === "function") this.__cell = source as CellFinder;
    else this.__cell = itself.bind(source instanceof Cell ? source : fromPromises(Run.current(), source, ...parts));
  }

  static create(value: unknown): OutputImpl {
    return new OutputImpl(fresh(toCell(Run.current(), value)));
  }

  static isInstance(value: unknown): boolean {
    return isOutput(value);
  }

  apply(func: (value: any) => unknown, runWithUnknowns = false): OutputImpl {
    const run = Run.current();
    const source = this.__cell();
    const cell = applied(run, source, run.traced(source, func), runWithUnknowns);
    run.expectApply(cell, func);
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
    this.__cell = itself.bind(withSecrecy(Run.current(), this.__cell(), secret));
  }

  resources(): Set<object> {
    return new Set(this.__cell().sources);
  }

  async allResources(): Promise<Set<object>> {
    return new Set((await this.__cell().promise()).deps);
  }

  toString(): string {
    if (errorOutputString) throw new OutputToStringError();
    return officialText("toString");
  }

  toJSON(): string {
    if (errorOutputString) throw new Error(misuse("toJSON"));
    return officialText("toJSON");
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
        return new OutputImpl(derive(Run.current(), receiver.__cell(), pick, true));
      },
    },
  ),
);
