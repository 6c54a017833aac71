// A run inside a process that lives on: a test's stack, or an inline program. It ends when its work has settled.

import { AsyncResource } from "node:async_hooks";

import { clearInterval, setImmediate, setInterval } from "../values/clock";
import { OpenWork } from "./open-work";
import type { Run } from "./run";
import { keepWatch, reportStuck } from "./waiting";

/** The milliseconds between two looks at a run that waits only for its timers and I/O. */
const POLL_INTERVAL = 10;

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
  #ended = false;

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

  /** Resolves when the work that `start` begins has settled, with its timers and I/O, or can't. */
  settle(start: () => Promise<unknown>): Promise<void> {
    const run = this.#run;
    const open = new OpenWork(run);
    const isIdle = () => run.settled && !run.busy;
    let looking = false;
    let polling: NodeJS.Timeout | undefined;
    const look = () => {
      looking = false;
      if (!isIdle()) return;
      if (this.#waitsFor(open.list())) polling ??= setInterval(lookSoon, POLL_INTERVAL);
      else this.#stop();
    };
    // It is bound to the caller's context, so that its timers don't count as the run's.
    const lookSoon = AsyncResource.bind(() => void (looking ||= Boolean(setImmediate(look))));
    run.onProgress = lookSoon;
    const stops = [
      keepWatch(run, () => this.#stop(), isIdle),
      // With the event loop empty, what is still open can never settle.
      listen("beforeExit", () => (reportStuck(run), this.#stop())),
      () => clearInterval(polling),
      () => open.stop(),
    ];
    return new Promise((resolve) => {
      this.#stop = () => {
        run.onProgress = undefined;
        this.#ended = true;
        stops.splice(0).forEach((stop) => stop());
        resolve();
      };
      run.enter(async () => start()).catch(run.report);
    });
  }

  /** Whether to go on waiting for the timers and I/O of a run that has nothing else left. At the limit it fails. */
  #waitsFor(work: string[]): boolean {
    const run = this.#run;
    if (work.length === 0 || this.#ended || this.errors.size > 0) return false;
    const verdict = run.native.keepWaitingForWork(run.progress, work);
    if (typeof verdict === "boolean") return verdict;
    run.report(run.errorOf(verdict));
    return false;
  }
}
