import type { Cell } from "./cell";

/** What one run still waits for outside the core, and where its unhandled failures go. */
export class Work {
  static current = new Work();

  /** Each open task's description or, for an `apply`, its callback. */
  readonly open = new Map<object, string | CallableFunction>();
  onProgress?: () => void;
  report = (error: unknown): void => void Promise.reject(error);

  /** Opens a task, and returns the function that closes it. */
  expect(what: string): () => void {
    const done = () => this.#close(done);
    this.open.set(done, what);
    return done;
  }

  /** Opens a task that lasts until `cell`, the result of `callback`, has settled. */
  expectCell(cell: Cell, callback: CallableFunction): void {
    this.open.set(cell, callback);
    cell.listen(this.#close);
  }

  readonly #close = (task: object): void => {
    this.open.delete(task);
    this.onProgress?.();
  };
}
