// A run inside a process that lives on: a test's stack, or an inline program. It ends when its work has settled.

import { setImmediate } from "../values/clock";
import type { Run } from "./run";
import { keepWatch, reportStuck } from "./waiting";

/** Listens to the process until the function that it returns is called. Any number of runs may do so at once. */
export function listen(event: string, listener: (...args: any[]) => void): () => void {
  const step = process.getMaxListeners() === 0 ? 0 : 1;
  process.setMaxListeners(process.getMaxListeners() + step).on(event, listener);
  return () => void process.off(event, listener).setMaxListeners(Math.max(process.getMaxListeners() - step, 0));
}

export class Hosted {
  /** Each failure so far, once. */
  readonly errors = new Set<unknown>();
  readonly #run: Run;
  #stop = (): void => {};

  /** @param onError Hears of each failure once. */
  constructor(run: Run, onError: (error: unknown) => void) {
    this.#run = run;
    run.report = (error) => {
      if (this.errors.has(error)) return;
      this.errors.add(error);
      onError(error);
    };
  }

  /** Fails the run, and stops waiting for its work. */
  abort(error: unknown): void {
    this.#run.report(error);
    this.#stop();
  }

  /** Unless something has failed, has the core prove that the run is complete, and tell the engine so. */
  async conclude(): Promise<void> {
    const run = this.#run;
    if (this.errors.size === 0) await run.done(run.native.finish()).catch(run.report);
  }

  /** Resolves when the work that `start` begins has settled, or can't. */
  settle(start: () => Promise<unknown>): Promise<void> {
    const run = this.#run;
    let looking = false;
    const look = () => {
      looking = false;
      if (run.settled && !run.busy) this.#stop();
    };
    run.onProgress = () => void (looking ||= Boolean(setImmediate(look)));
    const stops = [
      keepWatch(run, () => this.#stop()),
      // With the event loop empty, what is still open can never settle.
      listen("beforeExit", () => (reportStuck(run), this.#stop())),
    ];
    return new Promise((resolve) => {
      this.#stop = () => {
        run.onProgress = undefined;
        stops.splice(0).forEach((stop) => stop());
        resolve();
      };
      run.enter(async () => start()).catch(run.report);
    });
  }
}
