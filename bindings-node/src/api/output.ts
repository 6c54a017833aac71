import { Run } from "../run/run";
import { Cell, Deferred } from "../values/cell";
import { Encoder } from "../values/encoder";
import * as markers from "../values/markers";
import { cellOf, currentContext, derive, withSecrecy } from "../values/derive";
import { toCell } from "../values/unwrap";
import { OutputImpl } from "./lifting";
import type { Input, Lifted, OutputConstructor, OutputInstance, Unwrap } from "./output-types";
import type { Resource } from "./resource";
import { describe } from "./template";

/**
 * A value that the engine supplies later. It remembers the resources that it comes from and whether it is secret.
 * Reading one of its properties gives an output of that property.
 */
export type Output<T> = OutputInstance<T> & Lifted<T>;

/** Makes and recognises outputs. */
export const Output = OutputImpl as unknown as OutputConstructor;

/** @internal */
export function fromCell<T = any>(cell: Cell): Output<T> {
  return new OutputImpl(cell) as any;
}

/** Marks the place of a value that isn't known yet. */
export const unknown: object = markers.unknown;

/** Whether `val` is the marker {@link unknown}. */
export function isUnknown(val: any): boolean {
  return val?.__pulumiUnknown === true;
}

/** Whether the marker {@link unknown} is anywhere in `value`. */
export function containsUnknowns(value: any): boolean {
  return markers.containsUnknowns(value);
}

/** An output of a copy of `val` in which every promise and output has been replaced by its value. */
export function output<T>(val: Input<T>): Output<Unwrap<T>>;
/** The same, for a value that may be missing. */
export function output<T>(val: Input<T> | undefined): Output<Unwrap<T | undefined>>;
export function output(val: unknown): unknown {
  return OutputImpl.create(val);
}

/** Like {@link output}, and secret: the engine encrypts it, and whatever is made from it, in the state. */
export function secret<T>(val: Input<T>): Output<Unwrap<T>>;
/** The same, for a value that may be missing. */
export function secret<T>(val: Input<T> | undefined): Output<Unwrap<T | undefined>>;
export function secret(val: unknown): unknown {
  const run = Run.current();
  return fromCell(withSecrecy(run, toCell(run, val), true));
}

/** The same value, no longer secret. */
export function unsecret<T>(val: Output<T>): Output<T> {
  const [run, source] = [Run.current(), cellOf(val)];
  if (run.hasBackend) new Cell(undefined).after(source, ({ value }) => allowAsPlainText(run, value));
  return fromCell(withSecrecy(run, source, false));
}

/** Tells the core that the secret configuration values in `value` may be sent as plain text. */
function allowAsPlainText(run: Run, value: unknown): void {
  const text = run.native.hasPlainSecrets() && new Encoder(run, [value]).run();
  if (typeof text === "string") run.native.unsecret(text);
}

/** Whether an output is secret. */
export function isSecret<T>(val: Output<T>): Promise<boolean> {
  return (val as any).isSecret;
}

/** @internal */
export const isSecretOutput = isSecret;

/** The resources that an output comes from. */
export async function getAllResources<T>(op: OutputInstance<T>): Promise<Set<Resource>> {
  return new Set((await cellOf(op).promise()).deps as Resource[]);
}

/** One output of all the values in a tuple, array or object. It is secret or unknown if any of them is. */
export function all<T extends readonly unknown[] | []>(val: T): Output<{ -readonly [K in keyof T]: Unwrap<T[K]> }>;
/** The same, for an array whose item type is given. */
export function all<T>(val: Input<T>[]): Output<Unwrap<T>[]>;
/** The same, for an object. */
export function all<T extends object>(val: T): Output<Unwrap<T>>;
/** The same, for an object whose value type is given. */
export function all<T>(val: Record<string, Input<T>>): Output<Record<string, Unwrap<T>>>;
export function all(val: unknown): unknown {
  return output(val);
}

/** The text that `func` makes of `input`. `operation` and `operands` describe it for the simulator. */
function text(input: unknown, func: (value: any) => string, operation: string, operands: unknown[]): Output<string> {
  const run = Run.current();
  const cell = derive(run, toCell(run, input), func);
  describe(run, cell, operation, operands);
  return fromCell(cell);
}

/** Joins the values as text. */
export function concat(...params: Input<any>[]): Output<string> {
  return text(params, (parts) => parts.join(""), "concat", params);
}

/** A template literal tag that waits for the outputs in its placeholders. */
export function interpolate(literals: TemplateStringsArray, ...placeholders: Input<any>[]): Output<string> {
  const weave = (head: string, value: any, index: number) => head + literals[index] + value;
  const join = (values: any[]) => values.reduce(weave, "") + literals[literals.length - 1];
  return text(placeholders, join, "interpolate", [literals, placeholders]);
}

/** `JSON.stringify` for a value with outputs in it. */
export function jsonStringify(
  obj: Input<any>,
  replacer?: ((this: any, key: string, value: any) => any) | (number | string)[],
  space?: string | number,
): Output<string> {
  return text(obj, (value) => JSON.stringify(value, replacer as any, space), "json", [obj, replacer, space]);
}

/** `JSON.parse` for an output. */
export function jsonParse(text: Input<string>, reviver?: (this: any, key: string, value: any) => any): Output<any> {
  const run = Run.current();
  const source = toCell(run, text);
  return fromCell(
    derive(run, source, (json) => {
      try {
        return JSON.parse(json, reviver);
      } catch (error) {
        // The parser's own message quotes the text.
        const hide = error instanceof SyntaxError && source.take().secret;
        throw hide ? new SyntaxError("jsonParse was given a secret that is not valid JSON") : error;
      }
    }),
  );
}

/** An output and the function that later says which output it stands for. It lets two components feed each other. */
export function deferredOutput<T>(): [Output<T>, (source: Output<T>) => void] {
  const cell = new Deferred(Run.current());
  return [fromCell(cell), cell.resolver(cellOf)];
}

/** An output that is `o` or, if `o` fails, what `func` makes of the error. */
export function recover<T>(o: Output<T>, func: (err: any) => Input<T>): Output<T> {
  const [run, source, context] = [Run.current(), cellOf(o), currentContext()];
  const cell = new Cell(run);
  cell.afterSettled(source, () => {
    try {
      cell.settle(source.take());
    } catch (error) {
      const fallback = derive(run, Cell.of(undefined), () => context.runInAsyncScope(() => output(func(error))));
      cell.after(fallback, (result) => cell.settle(result));
    }
  });
  return fromCell(cell);
}
