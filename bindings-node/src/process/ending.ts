// How the process ends. The engine deletes whatever a successful run didn't register, so status 0 has to be earned.

import { writeSync } from "node:fs";

import { logFailure } from "../api/failures";
import type { Run } from "../run/run";
import { keepWatch, reportStuck, waitsOf } from "../run/waiting";
import { setImmediate } from "../values/clock";
import { isAlreadyReported, isGrpcError, RunError } from "../values/errors";
import { label } from "../values/generated-codes";

/** Tells the language host that the failure has been shown already. */
const REPORTED = 32;

/** The signals that ask a program to stop. One that is handled may still have cut the program short. */
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"];

export class Ending {
  readonly #run: Run;
  readonly #reported = new Set<unknown>();
  #finishing = false;
  #progressAtLastPause = -1;
  #exitCode: number | undefined;

  constructor(run: Run) {
    this.#run = run;
    run.report = (error) => this.#report(error);
    run.supervised = true;
    // Whatever the run waits for may keep the event loop alive for ever.
    keepWatch(run, () => process.exit(REPORTED));

    // Listeners could be removed, or overruled by the program's own. Nothing gets past `emit`.
    const internals = process as any;
    const { emit, reallyExit } = internals;
    internals.emit = (event: string, ...args: any[]) => {
      const isFailure = event === "uncaughtException" || event === "unhandledRejection";
      if (isFailure) this.#report(args[0]);
      else if (INTERRUPTS.includes(event)) run.native.interrupt(event);
      const heard = emit.call(process, event, ...args);
      if (event === "beforeExit") this.#onPause();
      else if (event === "exit") process.exitCode = this.#verdict(Number(process.exitCode ?? args[0]));
      return heard || isFailure;
    };
    // A signal keeps the `emit` of the time when it got its first listener, which a preload may have added.
    for (const signal of INTERRUPTS) {
      const listeners = internals.rawListeners(signal);
      if (listeners.length > 0) internals.removeAllListeners(signal);
      for (const listener of listeners) internals.on(signal, listener);
    }
    internals.reallyExit = (code: number) => reallyExit.call(process, this.#verdict(code));
    // The engine would take the other program's exit status for this one's.
    internals.execve &&= () => {
      this.#report(
        new Error(label("early-exit", "ferrule: process.execve would end the run with another program's exit status")),
      );
      process.exit(REPORTED);
    };
  }

  /** Logs a failure once. Whatever doesn't depend on it goes on, unless the engine is gone. */
  #report(error: any): void {
    if (this.#reported.has(error)) return;
    this.#reported.add(error);
    if (RunError.isInstance(error) && isGrpcError(error)) {
      // An engine that has refused something stops, and has said why.
      if ([...this.#reported].some(isAlreadyReported)) process.exit((this.#exitCode = REPORTED));
      writeSync(2, `error: ${error.message}\n`);
      process.exit((this.#exitCode = 1));
    }
    logFailure(this.#run, error);
  }

  /** The event loop is empty. Other `beforeExit` listeners may make resources, so a whole round has to pass quietly. */
  #onPause(): void {
    const run = this.#run;
    if (this.#finishing) return;
    if (this.#progressAtLastPause !== run.progress || run.busy) {
      this.#progressAtLastPause = run.progress;
      return void setImmediate(() => {});
    }
    this.#finishing = true;
    const failed = this.#reported.size > 0 || Number(process.exitCode ?? 0) !== 0;
    // After a failure, only a resource that is left out is worth another message.
    if (run.native.outstanding() !== null || (!failed && !run.settled)) reportStuck(run);
    else if (!failed) run.done(run.native.finish()).catch(run.report);
  }

  /** The status that the process really exits with. */
  #verdict(requested: number): number {
    const run = this.#run;
    const status = process.platform !== "win32" && requested % 256 === 0 ? 0 : requested;
    if (this.#exitCode !== undefined) return this.#exitCode;
    if (status === 0 && this.#reported.size === 0) {
      const objection = run.native.objection("with process.exit", waitsOf(run)[0]?.what);
      if (objection) this.#report(run.errorOf(objection));
    }
    if (run.native.busy()) run.native.flushLogs();
    const code = status || (this.#reported.size > 0 ? REPORTED : 0);
    if (code !== 0) this.#exitCode = code;
    return code;
  }
}
