// The state behind an output: one slot that settles once. It costs no promise until someone asks for one.
//
// A program builds its whole graph of cells before the first one settles, and the collector copies all of it. So what
// waits for a cell is one small object, and the frequent steps are plain functions with an argument, not closures.

import { setImmediate } from "node:timers";

import type { Resource } from "./resource";
import { Work } from "./work";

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

/** A call that waits for `source`. With a `target` it is a step of that cell, and otherwise a listener. */
interface Job {
  readonly source: Cell;
  readonly target: Cell | undefined;
  readonly call: (subject: any, argument?: any) => void;
  readonly argument: unknown;
  next: Job | undefined;
}

/** The jobs whose cells have settled, in order. */
let firstDue: Job | undefined;
let lastDue: Job | undefined;

/** Each job gets a microtask of its own. What a callback reads depends on its place among the program's promises. */
function schedule(first: Job, last: Job): void {
  if (lastDue) lastDue.next = first;
  else firstDue = first;
  lastDue = last;
  for (let job: Job | undefined = first; job; job = job.next) void resolved.then(runFirstDue);
}

function runFirstDue(): void {
  const { source, target, call, argument, next } = firstDue as Job;
  firstDue = next;
  if (!next) lastDue = undefined;
  if (!target) return call(source);
  try {
    call(source.take(), argument);
  } catch (error) {
    target.fail(error);
  }
}

class Failure {
  handled = false;

  constructor(readonly error: unknown) {}
}

export class Cell {
  // Private fields keep secrets away from anything that prints objects.
  #outcome?: Result | Failure;
  #first?: Job;
  #last?: Job;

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
  listen(listener: (cell: Cell) => void): void {
    this.#add({ source: this, target: undefined, call: listener, argument: undefined, next: undefined });
  }

  /** A promise of the result. Catching its rejection doesn't make the failure handled: only `recover` does. */
  promise(): Promise<Result> {
    return new Promise((resolve, reject) =>
      this.listen(() => (this.#outcome instanceof Failure ? reject(this.#outcome.error) : resolve(this.take()))),
    );
  }

  /** Calls `step` with the result of `source`, and with `argument`. A failure of either becomes this cell's. */
  after<A = undefined>(source: Cell, step: (result: Result, argument: A) => void, argument?: A): this {
    source.#add({ source, target: this, call: step, argument, next: undefined });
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

  #add(job: Job): void {
    if (this.settled) return schedule(job, job);
    if (this.#last) this.#last.next = job;
    else this.#first = job;
    this.#last = job;
  }

  #conclude(outcome: Result | Failure): void {
    this.#outcome = outcome;
    if (this.#first) schedule(this.#first, this.#last as Job);
    this.#first = this.#last = undefined;
  }
}
