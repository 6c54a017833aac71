// The state behind an output: one slot that settles once. It costs no promise until someone waits for it.

import { setImmediate } from "node:timers";

import type { Resource } from "./resource";

/** What an output settles to. An unknown result may still hold its known parts, with markers for the rest. */
export interface Result {
  readonly value: any;
  readonly known: boolean;
  readonly secret: boolean;
  readonly deps: readonly Resource[];
}

export const NO_RESOURCES: readonly Resource[] = Object.freeze([]);

const resolved = Promise.resolve();

/** Taken at load, so that a test runner's fake timers can't hold a run up. */
const { nextTick } = process;

/** Runs `job` when no microtask is left, and before any timer or I/O. */
export function afterMicrotasks(job: () => void): void {
  void resolved.then(() => nextTick(job));
}

/** A known result that is no secret and comes from no resource. */
export function plainResult(value: unknown): Result {
  return { value, known: true, secret: false, deps: NO_RESOURCES };
}

/** The resources of both lists, each once. */
export function joined(first: readonly Resource[], second: readonly Resource[]): readonly Resource[] {
  if (second.length === 0 || first === second) return first;
  return first.length === 0 ? second : [...new Set([...first, ...second])];
}

/** The same for any number of lists, in linear time. */
export function allJoined(lists: readonly (readonly Resource[])[]): readonly Resource[] {
  let only = NO_RESOURCES;
  for (let index = 0; index < lists.length; index++) {
    const list = lists[index];
    if (only.length === 0) only = list;
    else if (list.length > 0 && list !== only) return [...new Set(lists.flat())];
  }
  return only;
}

/** What one run still waits for outside the core, and where its unhandled failures go. */
export class Work {
  static current = new Work();

  /** Each open task's description or, for an `apply`, its callback. */
  readonly open = new Map<() => void, string | CallableFunction>();
  onProgress?: () => void;
  report = (error: unknown): void => void Promise.reject(error);

  /** Opens a task, and returns the function that closes it. */
  expect(what: string | CallableFunction): () => void {
    const done = () => {
      this.open.delete(done);
      this.onProgress?.();
    };
    this.open.set(done, what);
    return done;
  }
}

class Failure {
  handled = false;

  constructor(readonly error: unknown) {}
}

export class Cell {
  // Private fields keep secrets away from anything that prints objects.
  #outcome?: Result | Failure;
  /** What listeners wait on. Through a promise, each runs in the async context of the code that attached it. */
  #signal?: Promise<void>;
  #raise?: () => void;

  /** @param sources The resources that the value is known to come from before it settles. */
  constructor(readonly sources = NO_RESOURCES) {}

  static of(value: unknown, known = true, secret = false, deps = NO_RESOURCES): Cell {
    const cell = new Cell(deps);
    cell.#outcome = { value, known, secret, deps };
    return cell;
  }

  /** Called whenever someone needs a result that isn't there. A lazy cell fetches it now. */
  protected demand(): void {}

  get settled(): boolean {
    if (this.#outcome === undefined) this.demand();
    return this.#outcome !== undefined;
  }

  /** The result of a settled cell. Throws its failure, which is then the caller's to pass on. */
  take(): Result {
    const outcome = this.#outcome as Result | Failure;
    if (!(outcome instanceof Failure)) return outcome;
    outcome.handled = true;
    throw outcome.error;
  }

  /** Calls `listener` after the cell has settled, and never before the caller has yielded. */
  listen(listener: () => void): void {
    if (this.settled) void resolved.then(listener);
    else void (this.#signal ??= new Promise((raise) => (this.#raise = raise))).then(listener);
  }

  /** A promise of the result. Catching its rejection doesn't make the failure handled: only `recover` does. */
  promise(): Promise<Result> {
    return new Promise((resolve, reject) =>
      this.listen(() => (this.#outcome instanceof Failure ? reject(this.#outcome.error) : resolve(this.take()))),
    );
  }

  /** Calls `step` with the result of `source`. A failure of either becomes this cell's. */
  after(source: Cell, step: (result: Result) => void): this {
    source.listen(() => {
      try {
        step(source.take());
      } catch (error) {
        this.fail(error);
      }
    });
    return this;
  }

  /** The same for a promise. */
  afterPromise<T>(source: PromiseLike<T>, step: (value: T) => void): this {
    Promise.resolve(source)
      .then(step)
      .catch((error) => this.fail(error));
    return this;
  }

  settle(result: Result): void {
    this.#conclude(result);
  }

  /** A cell that fails again keeps its first error. Unless that is handled, the later ones are reported too. */
  fail(error: unknown): void {
    const failure = this.#outcome instanceof Failure ? this.#outcome : new Failure(error);
    this.#conclude(failure);
    const work = Work.current;
    const done = work.expect("the handling of a failure");
    setImmediate(() => {
      if (!failure.handled) work.report(error);
      done();
    });
  }

  #conclude(outcome: Result | Failure): void {
    const raise = this.#raise;
    this.#outcome = outcome;
    this.#signal = this.#raise = undefined;
    raise?.();
  }
}
