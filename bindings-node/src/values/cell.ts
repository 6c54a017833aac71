// The state behind an output: a cell that settles once. It creates no promise until one is asked for.
//
// A program builds its whole graph of cells before the first one settles, and the garbage collector copies all of it.
// So each waiter is one small object, and the frequent actions are plain functions with an argument, not closures.

import { soon } from "./clock";

/** Resource objects. This layer passes them on without reading them. */
export type Resources = readonly object[];

/** What an output settles to. An unknown result may still hold its known parts, with markers for the rest. */
export interface Result {
  readonly value: any;
  readonly known: boolean;
  readonly secret: boolean;
  readonly deps: Resources;
}

export const NO_RESOURCES: Resources = Object.freeze([]);

/** A known result that is no secret and comes from no resource. */
export function plainResult(value: unknown): Result {
  return { value, known: true, secret: false, deps: NO_RESOURCES };
}

/** The resources of both lists, each once. */
export function joined(first: Resources, second: Resources): Resources {
  if (second.length === 0 || first === second) return first;
  return first.length === 0 ? second : [...new Set([...first, ...second])];
}

/** The same for any number of lists, in linear time. */
export function allJoined(lists: readonly Resources[]): Resources {
  let only = NO_RESOURCES;
  for (let index = 0; index < lists.length; index++) {
    const list = lists[index];
    if (only.length === 0) only = list;
    else if (list.length > 0 && list !== only) return [...new Set(lists.flat())];
  }
  return only;
}

/** The run that a cell's failure is reported to. */
export interface Owner {
  /** Fails the run with `error`, unless it has been handled by the time that the program has yielded. */
  reportUnless(handled: () => boolean, error: unknown): void;
}

/** A call that waits for `source`. With a `target` it is an action of that cell, and otherwise a listener. */
interface Job {
  readonly source: Cell;
  readonly target: Cell | undefined;
  readonly call: (subject: any, argument?: any) => void;
  readonly argument: unknown;
  /** How many microtasks after the source's settling it runs. */
  ticks: number;
  next: Job | undefined;
  /** The target's action before this one. */
  readonly earlier: Job | undefined;
}

/** Each job gets its own microtask, since what a callback reads depends on its order among the program's promises. */
function schedule(job: Job): void {
  soon(function run() {
    const { source, target, call, argument } = job;
    if (--job.ticks > 0) return soon(run);
    if (!target) return call(source);
    try {
      call(source.take(), argument);
    } catch (error) {
      target.fail(error);
    }
  });
}

class Failure {
  handled = false;

  constructor(readonly error: unknown) {}
}

export class Cell {
  /** How many more microtasks an official output would need to settle. Callbacks are delayed to match. */
  extraTicks = 0;
  // Private fields keep secrets away from anything that prints objects.
  readonly #owner: Owner | undefined;
  #outcome?: Result | Failure;
  #first?: Job;
  #last?: Job;
  #latestAction?: Job;

  /**
   * @param owner The run to report a failure to. Without an owner, only code that reads the cell sees it.
   * @param sources The resources that the value is known to come from before it settles.
   */
  constructor(
    owner: Owner | undefined,
    readonly sources = NO_RESOURCES,
  ) {
    this.#owner = owner;
  }

  static of(value: unknown, known = true, secret = false, deps = NO_RESOURCES): Cell {
    const cell = new Cell(undefined, deps);
    cell.#outcome = { value, known, secret, deps };
    return cell;
  }

  /** Called whenever someone needs a result that isn't there. A lazy cell fetches it now. */
  protected demand(): void {}

  /** The name of the property of `sources[0]` that this cell is, if it is one, or the template of its text. */
  get origin(): string | undefined {
    return undefined;
  }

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
  listen(listener: (cell: Cell) => void): void {
    this.#add(undefined, listener, undefined, 1);
  }

  /** A promise of the result. Catching its rejection doesn't make the failure handled: only `recover` does. */
  promise(): Promise<Result> {
    return new Promise((resolve, reject) =>
      this.listen(() => (this.#outcome instanceof Failure ? reject(this.#outcome.error) : resolve(this.take()))),
    );
  }

  /** Calls `action` with the result of `source`, and with `argument`. A failure of either becomes this cell's. */
  after<A = undefined>(source: Cell, action: (result: Result, argument: A) => void, argument?: A, ticks = 1): this {
    this.#latestAction = source.#add(this, action, argument, ticks);
    return this;
  }

  /** The same for a promise. */
  afterPromise<T>(source: PromiseLike<T>, action: (value: T) => void): this {
    Promise.resolve(source)
      .then(action)
      .catch((error) => this.fail(error));
    return this;
  }

  /** Calls `action` once `source` has a result or a failure. The action has to `take` either. */
  afterSettled(source: Cell, action: () => void): this {
    this.#latestAction = source.#add(undefined, action, undefined, 1);
    return this;
  }

  settle(outcome: Result | Failure): void {
    this.#outcome = outcome;
    for (let job = this.#first; job; job = job.next) schedule(job);
    this.#first = this.#last = this.#latestAction = undefined;
    this.extraTicks = 0;
  }

  /** A cell that fails again keeps its first error. Unless that is handled, the later ones are reported too. */
  fail(error: unknown): void {
    const failure = this.#outcome instanceof Failure ? this.#outcome : new Failure(error);
    this.settle(failure);
    this.#owner?.reportUnless(() => failure.handled, error);
  }

  /** The pending cells that this one ultimately waits for. That is the cell itself if it waits for no other. */
  causes(): Cell[] {
    const [pending, causes] = [new Set<Cell>([this]), [] as Cell[]];
    for (const cell of pending) {
      let waits = false;
      for (let job = cell.#latestAction; job; job = job.earlier) {
        if (job.source.#outcome === undefined) waits = Boolean(pending.add(job.source));
      }
      if (!waits) causes.push(cell);
    }
    return causes;
  }

  #add(target: Cell | undefined, call: Job["call"], argument: unknown, ticks: number): Job {
    const earlier = target && target.#latestAction;
    const job: Job = { source: this, target, call, argument, ticks, next: undefined, earlier };
    if (this.settled) schedule(job);
    else this.#last = this.#last ? (this.#last.next = job) : (this.#first = job);
    return job;
  }
}

/** The cell of a deferred output, whose source is given later. */
export class Deferred extends Cell {
  #resolver?: WeakRef<object>;

  /** Makes the function that sets the source. It can be called once. */
  resolver<T>(sourceOf: (given: T) => Cell): (given: T) => void {
    const resolve = (given: T) => {
      if (!this.#resolver)
        throw new Error("This deferred output has been resolved already. Call its resolver only once");
      this.after(sourceOf(given), (from) => this.settle(from.known ? from : { ...from, value: undefined }));
      this.#resolver = undefined;
    };
    this.#resolver = new WeakRef(resolve);
    return resolve;
  }

  /** Whether the resolver was garbage-collected without having been called. */
  get abandoned(): boolean {
    return this.#resolver !== undefined && this.#resolver.deref() === undefined;
  }
}
