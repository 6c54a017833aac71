// A run's work outside the core: its pending tasks, and the jobs that wait until the program has yielded.

import type { Cell, Owner } from "../values/cell";
import { afterMicrotasks } from "../values/clock";

/** Something without which the run is not complete. */
export interface Task {
  /** How a message names it. */
  readonly what: string;
  /** The resource whose registration it holds up. */
  readonly resource?: number;
  readonly awaited?: Cell;
}

/** The task that lasts until the program has returned. It waits for most other tasks. */
export const PROGRAM = "the program's exports";

export abstract class Work implements Owner {
  readonly tasks = new Set<Task>();
  /** The result of each `apply` that has not settled, with its callback. */
  readonly applies = new Map<Cell, CallableFunction>();
  /** Grows whenever something gets done. */
  progress = 0;
  /** Called when the run may have become idle. */
  onProgress?: () => void;
  /** Fails the run. Until the run's owner replaces this, a failure is an unhandled rejection. */
  report = (error: unknown): void => void Promise.reject(error);
  #due: (() => void)[] = [];

  /** Called after the jobs of each turn. */
  protected abstract endTurn(): void;

  /** Whether nothing waits for the end of the turn. */
  get betweenTurns(): boolean {
    return this.#due.length === 0;
  }

  /** Whether no task and no `apply` is pending. */
  get settled(): boolean {
    return this.tasks.size === 0 && this.applies.size === 0;
  }

  /** Runs `job` when the turn ends, which is when the program has no microtask left. */
  later(job: () => void): void {
    if (this.#due.push(job) > 1) return;
    afterMicrotasks(() => {
      for (const job of this.#due.splice(0)) job();
      this.endTurn();
    });
  }

  /** Reports `error` two turns later unless it is handled, since a request that reads the value may handle it. */
  reportUnless(handled: () => boolean, error: unknown): void {
    this.later(() => this.later(() => handled() || this.report(error)));
  }

  /** Adds a pending task, and returns the function that completes it. */
  expect(what: string): () => void {
    const task = { what };
    this.tasks.add(task);
    return () => this.close(task);
  }

  /** Keeps the run from finishing until `cell`, the result of `callback`, has settled. */
  expectApply(cell: Cell, callback: CallableFunction): void {
    this.applies.set(cell, callback);
    cell.listen(this.close);
  }

  readonly close = (task: Task | Cell): void => {
    if (!this.applies.delete(task as Cell)) this.tasks.delete(task as Task);
    this.progress++;
    this.onProgress?.();
  };
}
