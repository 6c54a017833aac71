// A run that shares its process with other code: a test stack's run, a mocked test or an inline program.

import { AsyncResource } from "node:async_hooks";

import { clearInterval, setImmediate, setInterval } from "../values/clock";
import { PendingWork } from "./pending-work";
import type { Run } from "./run";
import { watchForStall, reportStuck } from "./waiting";

/** The milliseconds between two polls of a run that waits only for its timers and I/O. */
const POLL_INTERVAL = 10;

/** Adds a process listener without Node's warning about too many. Returns the function that removes it. */
export function listen(event: string, listener: (...args: any[]) => void): () => void {
  const extra = process.getMaxListeners() === 0 ? 0 : 1;
  process.setMaxListeners(process.getMaxListeners() + extra).on(event, listener);
  return () => void process.off(event, listener).setMaxListeners(Math.max(process.getMaxListeners() - extra, 0));
}

export class InProcessRun {
  /** Each failure so far, once. */
  readonly errors = new Set<unknown>();
  readonly #run: Run;
  #stop = (): void => {};
  #ended = false;

  /** @param onError Called once for each failure. */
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

  /** Unless something has failed, has the core check that the run is complete and tell the engine. */
  async conclude(): Promise<void> {
    const run = this.#run;
    if (this.errors.size === 0) await run.done(run.native.finish()).catch(run.report);
  }

  /** Resolves when the work that `start` begins has ended, with its timers and I/O, or has failed or deadlocked. */
  settle(start: () => Promise<unknown>): Promise<void> {
    const run = this.#run;
    const pending = new PendingWork(run);
    const isIdle = () => run.settled && !run.busy;
    let isPollDue = false;
    let polling: NodeJS.Timeout | undefined;
    const poll = () => {
      isPollDue = false;
      if (!isIdle()) return;
      if (this.#waitsFor(pending.list())) polling ??= setInterval(pollSoon, POLL_INTERVAL);
      else this.#stop();
    };
    // Bound to the caller's async context, so that the polling timers don't count as the run's work.
    const pollSoon = AsyncResource.bind(() => void (isPollDue ||= Boolean(setImmediate(poll))));
    run.onProgress = pollSoon;
    const stops = [
      watchForStall(run, () => this.#stop(), isIdle),
      // Once the event loop is empty, nothing that is still pending can settle.
      listen("beforeExit", () => (reportStuck(run), this.#stop())),
      () => clearInterval(polling),
      () => pending.stop(),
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

  /** Whether to keep waiting for a run's remaining timers and I/O. At the wait limit the run fails. */
  #waitsFor(work: string[]): boolean {
    const run = this.#run;
    if (work.length === 0 || this.#ended || this.errors.size > 0) return false;
    const outcome = run.native.keepWaitingForWork(run.progress, work);
    if (typeof outcome === "boolean") return outcome;
    run.report(run.errorOf(outcome));
    return false;
  }
}
