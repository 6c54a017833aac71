// Reads a request's values at the same moments as the official SDK.
//
// A program may change an object after it has passed it on, and real stacks depend on what is sent then. So each value
// is read once, when the official SDK reads it: one in each microtask, in order, in the async context of the call. What
// follows an output, a promise or a resource is read when that has settled and the program has no microtask left.

import type { Cell } from "../values/cell";
import { soon } from "../values/clock";
import { Encoder } from "../values/encoder";
import type { Ticket } from "../values/native";
import { currentContext } from "../values/derive";
import type { Run } from "./run";
import type { Task } from "./work";

export abstract class RequestReader implements Task {
  awaited: Cell | undefined;
  readonly #context = currentContext();
  #encoder: Encoder | undefined;
  /** How many microtasks remain before the next value is read. */
  #ticks = 0;

  constructor(
    protected readonly run: Run,
    parts: unknown[],
  ) {
    this.#encoder = new Encoder(run, parts);
  }

  /** Describes what is being waited for, given the current field, if any, and the index of the current part. */
  protected abstract describe(field: string | undefined, part: number): string;
  protected abstract send(text: string, sawReference: boolean): void;
  /** Handles any error from reading or sending. */
  protected abstract fail(error: unknown): void;

  get what(): string {
    return this.describe(this.#encoder?.field, this.#encoder?.part ?? 0);
  }

  /** Starts reading. Nothing is sent before the program has yielded. */
  start(): void {
    this.run.later(this.resume);
    this.#pace();
  }

  readonly #pace = (): void => {
    try {
      if (--this.#ticks <= 0) this.#ticks = (this.#encoder as Encoder).readToYield();
      if (this.#ticks > 0) soon(this.#pace);
    } catch (error) {
      this.#end();
      this.fail(error);
    }
  };

  /** Reads every value that has settled, and sends the request if it is then complete. */
  readonly resume = (): void => {
    const encoder = this.#encoder;
    if (!encoder) return;
    // The reader was started from `process.nextTick`, so its microtasks haven't run yet.
    if (this.#ticks > 0) return this.run.later(this.resume);
    try {
      const read = this.#context.runInAsyncScope(encoder.run, encoder);
      if (typeof read !== "string") return this.#await(read);
      this.#end();
      this.send(read, encoder.sawReference);
    } catch (error) {
      this.#end();
      this.fail(error);
    }
  };

  #await(cell: Cell): void {
    this.awaited = cell;
    this.run.tasks.add(this);
    this.run.progress++;
    cell.listen(() => this.run.later(this.resume));
  }

  #end(): void {
    if (this.awaited) this.run.close(this);
    this.#encoder = this.awaited = undefined;
  }
}

class PromiseReader extends RequestReader {
  constructor(
    run: Run,
    parts: unknown[],
    readonly subject: string,
    protected readonly send: (text: string) => void,
    protected readonly fail: (error: unknown) => void,
    readonly transform?: Ticket,
  ) {
    super(run, parts);
  }

  get resource(): number | undefined {
    if (this.transform === undefined) return undefined;
    return this.run.native.transformedResource(this.transform) ?? undefined;
  }

  protected describe(field: string | undefined): string {
    return field ? `${field} of ${this.subject}` : this.subject;
  }
}

/**
 * Reads the parts of any request other than a registration, and resolves to the result of `send`.
 *
 * @param transform The transform call that returned these parts, if any. Its resource waits for them.
 */
export function read<T>(
  run: Run,
  subject: string,
  parts: unknown[],
  send: (text: string) => T,
  transform?: Ticket,
): Promise<Awaited<T>> {
  return new Promise<any>((resolve, reject) => {
    new PromiseReader(run, parts, subject, (text) => resolve(send(text)), reject, transform).start();
  });
}
