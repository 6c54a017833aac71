// How the process ends. The engine deletes whatever a successful run didn't register, so status 0 has to be earned.

import { writeSync } from "node:fs";
import { setImmediate } from "node:timers";
import { inspect } from "node:util";

import { isGrpcError, ResourceError, RunError } from "../errors";
import { Severity } from "../native";
import { definitionsOf } from "../positions";
import { handleOf, type Session } from "../session";

/** Tells the language host that the failure has been shown already. */
const REPORTED = 32;

function describe(error: any): string {
  if (RunError.isInstance(error) || (ResourceError.isInstance(error) && error.hideStack)) return error.message;
  // A resource's own properties would fill the screen.
  const text = ResourceError.isInstance(error) ? error.stack : typeof error === "string" ? error : inspect(error);
  return `The program failed with an unhandled exception:\n${text}`;
}

export class Ending {
  readonly #session: Session;
  readonly #reported = new Set<unknown>();
  #phase: "running" | "finishing" | "finished" = "running";
  #activityAtLastPause = -1;
  #interrupted = false;
  #exitCode: number | undefined;

  constructor(session: Session) {
    this.#session = session;
    session.work.report = session.onFailure = (error: unknown) => this.#report(error);

    // Listeners could be removed, or overruled by the program's own. Nothing gets past `emit`.
    const internals = process as any;
    const { emit, reallyExit } = internals;
    internals.emit = (event: string, ...args: any[]) => {
      const isFailure = event === "uncaughtException" || event === "unhandledRejection";
      if (isFailure) this.#report(args[0]);
      else if (event === "SIGINT" || event === "SIGTERM") this.#interrupted = true;
      const heard = emit.call(process, event, ...args);
      if (event === "beforeExit") this.#onPause();
      else if (event === "exit") process.exitCode = this.#verdict(Number(process.exitCode ?? args[0]));
      return heard || isFailure;
    };
    internals.reallyExit = (code: number) => reallyExit.call(process, this.#verdict(code));
    // The engine would take the other program's exit status for this one's.
    internals.execve &&= () => {
      const error = new Error("ferrule: process.execve would end the run with another program's exit status");
      this.#report(error);
      process.exit(REPORTED);
    };
  }

  /** Logs a failure once. Whatever doesn't depend on it goes on, unless the engine is gone. */
  #report(error: any): void {
    if (this.#reported.has(error)) return;
    this.#reported.add(error);
    if (RunError.isInstance(error) && isGrpcError(error)) {
      writeSync(2, `error: ${error.message}\n`);
      process.exit((this.#exitCode = 1));
    }
    const resource = ResourceError.isInstance(error) && error.resource ? handleOf(error.resource) : undefined;
    this.#session.native.log(Severity.Error, describe(error), resource?.id, 0, false);
    this.#session.expectEvents();
  }

  /** The event loop is empty. Other `beforeExit` listeners may make resources, so a whole round has to pass quietly. */
  #onPause(): void {
    const session = this.#session;
    if (this.#phase !== "running") return;
    if (this.#activityAtLastPause !== session.activity || !session.outbox.empty) {
      this.#activityAtLastPause = session.activity;
      return void setImmediate(() => {});
    }
    this.#phase = "finishing";
    // If a resource is still open, `finish` names it. Otherwise it would tell the engine that all is well.
    if (session.native.outstanding() === null) {
      if (this.#reported.size > 0 || this.#interrupted || Number(process.exitCode ?? 0) !== 0) return;
      if (session.work.open.size > 0) {
        return this.#report(
          new RunError(`ferrule: the program ran out of work, but ${this.#openTask()} never settled`),
        );
      }
    }
    session.done(session.native.finish()).then(
      () => (this.#phase = "finished"),
      (error) => this.#report(error),
    );
  }

  /** Names something that the run still waits for. A callback's place says the most. */
  #openTask(): string {
    const open = [...this.#session.work.open.values()];
    const places = definitionsOf(open.filter((task) => typeof task === "function").slice(0, 50));
    const place = places.find((one) => one && !one.file.includes("node_modules")) ?? places[0];
    return place
      ? `the apply at ${place.file}:${place.line}`
      : String(open.findLast((task) => typeof task === "string") ?? "an apply");
  }

  /** The status that the process really exits with. */
  #verdict(requested: number): number {
    const session = this.#session;
    const status = requested % 256 === 0 ? 0 : requested;
    if (this.#exitCode !== undefined) return this.#exitCode;
    if (status === 0 && this.#reported.size === 0) {
      const failure = session.native.failure();
      if (failure) this.#report(session.errorOf(JSON.parse(failure)));
      else this.#refuseEarlyExit();
    }
    if (session.native.busy()) session.native.flushLogs();
    const code = status || (this.#reported.size > 0 ? REPORTED : 0);
    if (code !== 0) this.#exitCode = code;
    return code;
  }

  #refuseEarlyExit(): void {
    const { native, work } = this.#session;
    const refuse = (reason: string) => this.#report(new RunError(`ferrule: the program ${reason}`));
    const unfinished = native.outstanding() ?? (work.open.size > 0 ? this.#openTask() : undefined);
    if (unfinished) refuse(`exited while ${unfinished} was outstanding`);
    else if (this.#interrupted) refuse("was interrupted");
    // Timers and I/O that were still to come may have had resources to make.
    else if (this.#phase !== "finished")
      refuse("called process.exit before the run was complete; let it end by itself");
  }
}
