// Decides the exit status. After status 0 the engine deletes every resource that the run didn't register.

import { writeSync } from "node:fs";

import { logFailure } from "../api/failures";
import type { Run } from "../run/run";
import { watchForStall, reportStuck, waitsOf } from "../run/waiting";
import { setImmediate } from "../values/clock";
import { isAlreadyReported, isGrpcError, ownError, RunError } from "../values/errors";
import { ALREADY_REPORTED } from "../values/generated-constants";
import { addon } from "../values/native";

/** The signals that ask a program to stop. One that is handled may still have cut the program short. */
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"];

export class Ending {
  readonly #run: Run;
  readonly #reported = new Set<unknown>();
  #finishing = false;
  #progressAtLastEmptyLoop = -1;
  #exitCode: number | undefined;

  constructor(run: Run) {
    this.#run = run;
    run.report = (error) => this.#report(error);
    run.supervised = true;
    // Whatever a stalled run waits for may keep the event loop alive, so the process has to be ended.
    watchForStall(run, () => process.exit(ALREADY_REPORTED));

    // The program could remove or overrule a listener, so `process.emit` itself is wrapped.
    const internals = process as any;
    const { emit, reallyExit } = internals;
    internals.emit = (event: string, ...args: any[]) => {
      const isFailure = event === "uncaughtException" || event === "unhandledRejection";
      if (isFailure) this.#report(args[0]);
      else if (INTERRUPTS.includes(event)) run.native.interrupt(event);
      const heard = emit.call(process, event, ...args);
      if (event === "beforeExit") this.#onEmptyLoop();
      else if (event === "exit") process.exitCode = this.#exitStatus(Number(process.exitCode ?? args[0]));
      return heard || isFailure;
    };
    // Node binds `emit` when a signal gets its first listener, so listeners that a preload added are added again.
    for (const signal of INTERRUPTS) {
      const listeners = internals.rawListeners(signal);
      if (listeners.length > 0) internals.removeAllListeners(signal);
      for (const listener of listeners) internals.on(signal, listener);
    }
    internals.reallyExit = (code: number) => reallyExit.call(process, this.#exitStatus(code));
    // The engine would take the new program's exit status for this one's.
    internals.execve &&= () => {
      this.#report(ownError("early-exit", "process.execve would end the run with another program's exit status"));
      process.exit(ALREADY_REPORTED);
    };
  }

  /** Logs a failure once. Work that doesn't depend on the failure goes on, unless the engine is gone. */
  #report(error: any): void {
    if (this.#reported.has(error)) return;
    this.#reported.add(error);
    if (RunError.isInstance(error) && isGrpcError(error)) {
      // The engine stops after it has refused a request, and has already said why.
      if ([...this.#reported].some(isAlreadyReported)) process.exit((this.#exitCode = ALREADY_REPORTED));
      writeSync(2, `error: ${error.message}\n`);
      process.exit((this.#exitCode = 1));
    }
    logFailure(this.#run, error);
  }

  /** Finishes the run after a whole round without progress, since other `beforeExit` listeners may make resources. */
  #onEmptyLoop(): void {
    const run = this.#run;
    if (this.#finishing) return;
    if (this.#progressAtLastEmptyLoop !== run.progress || run.busy) {
      this.#progressAtLastEmptyLoop = run.progress;
      return void setImmediate(() => {});
    }
    this.#finishing = true;
    const failed = this.#reported.size > 0 || Number(process.exitCode ?? 0) !== 0;
    // After a failure, only an unregistered resource is worth another message.
    if (run.native.outstanding() !== null || (!failed && !run.settled)) reportStuck(run);
    else if (!failed) run.done(run.native.finish()).catch(run.report);
  }

  /** The status that the process really exits with. */
  #exitStatus(requested: number): number {
    const run = this.#run;
    const status = addon.isSuccess(Number(requested)) ? 0 : requested;
    if (this.#exitCode !== undefined) return this.#exitCode;
    if (status === 0 && this.#reported.size === 0) {
      const earlyExit = run.native.earlyExitError("with process.exit", waitsOf(run)[0]?.what);
      if (earlyExit) this.#report(run.errorOf(earlyExit));
    }
    if (run.native.busy()) run.native.flushLogs();
    const code = status || (this.#reported.size > 0 ? ALREADY_REPORTED : 0);
    if (code !== 0) this.#exitCode = code;
    return code;
  }
}
