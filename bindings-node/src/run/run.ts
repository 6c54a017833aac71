// The state of one run of a program. Code finds its current run through an AsyncLocalStorage.

import { AsyncLocalStorage } from "node:async_hooks";

import { type Cell, joined, type Resources } from "../values/cell";
import { afterMicrotasks, clearInterval, setInterval } from "../values/clock";
import type { ResourceIds } from "../values/encoder";
import { ownError, RunError, UNAVAILABLE } from "../values/errors";
import { type Code, label } from "../values/generated-codes";
import {
  addon,
  type Answer,
  type Call,
  type ClassPlace,
  type EngineAddress,
  type Event,
  type Failure,
  type Outcome,
  type Position,
  type Runtime,
  Severity,
  type Ticket,
} from "../values/native";
import { cellOf } from "../values/derive";
import { unknownValue } from "../values/wire";
import { ECHO } from "./echo";
import {
  blockOfficialResources,
  checkPrivateNames,
  refuseForeignDeployment,
  refuseOfficialInlineProgram,
} from "./guard";
import { handleOf } from "./handle";
import { fromEnvironment, type Settings } from "./settings";
import { Work } from "./work";

/** Answers the core's calls of one of the program's functions. */
export interface Callback<C extends Call = any> {
  /** The program's own function, or its mocks. */
  readonly target: any;
  serve(run: Run, target: any, call: C, ticket: Ticket): Promise<Answer>;
}

/** What a run's requests go to. If `refusal` is set, every request fails with that message. */
export interface Backend {
  readonly engine?: EngineAddress;
  /** The address of a test stack's simulator. */
  readonly simulator?: string;
  readonly mocks?: Callback;
  readonly refusal?: string;
}

const scoped = new AsyncLocalStorage<Run>();
const applying = new AsyncLocalStorage<Resources>();

/** The default run, for code outside any other: the CLI's run, or the run of the latest `setMocks`. */
let processRun: Run | undefined;

export class Run extends Work implements ResourceIds {
  /** Finds a loaded package's class for a type. api/classes.ts sets this, to avoid an import cycle. */
  static classFor: (token: string, version: string | undefined) => ClassPlace | undefined;

  /** The run of the calling code. Before any run has started, this is a run without a backend. */
  static current(): Run {
    return scoped.getStore() ?? (processRun ??= new Run({}));
  }

  /** The current run, for code that is about to send a request. Throws if that isn't allowed here. */
  static forRequest(): Run {
    const run = Run.current();
    if (run.backend.refusal) throw ownError("invalid-use", `${run.backend.refusal}`, RunError);
    checkPrivateNames();
    if (run === processRun) refuseOfficialInlineProgram();
    if (!run.#native) refuseForeignDeployment();
    else if (run.#config !== run.settings.config) run.#native.configure((run.#config = run.settings.config));
    return run;
  }

  /** From now on, refuses requests from code that is outside every run and has no mocks. */
  static refuseOutsideRuns(refusal: string): void {
    if (!processRun?.hasBackend) processRun = new Run({ refusal }, processRun && processRun.#settings);
  }

  /** The run's resources, by their id in the core. */
  readonly resources: object[] = [];
  /** The program's callbacks, by their id in the core. */
  readonly callbacks: Callback[] = [];
  readonly packages = new Map<string, Promise<string>>();
  /** The text of each dynamic provider, as an output. */
  readonly serialized = new WeakMap<object, unknown>();
  /** The resource that stands for the stack. */
  root: object | undefined;
  /** Under the simulator, the resources whose outputs led to the `apply` callbacks that are running. */
  within: AsyncLocalStorage<Resources> | undefined;
  loggedError = false;
  /** Whether the core's first failure is reported even if nothing waits for what failed. */
  supervised = false;

  readonly #tickets = new Map<Ticket, (outcome: Outcome) => void>();
  readonly #errors = new Map<string, Error>();
  readonly #quietWaiters: (() => void)[] = [];
  #settings: Settings | undefined;
  #native: Runtime | undefined;
  /** The configuration that the core has. Unit tests set theirs after their mocks. */
  #config: Settings["config"] | undefined;
  #keepAlive: NodeJS.Timeout | undefined;
  #pumping = false;

  constructor(
    readonly backend: Backend,
    settings?: Settings,
  ) {
    super();
    this.#settings = settings;
    if (this.hasBackend) this.expectEvents();
  }

  /** Whether the run has an engine, a simulator or mocks. */
  get hasBackend(): boolean {
    return this.deploys || this.backend.mocks !== undefined;
  }

  /** Whether the run has an engine or a simulator, which deletes the resources that aren't registered. */
  get deploys(): boolean {
    return (this.backend.engine ?? this.backend.simulator) !== undefined;
  }

  /** Read at the first use, since tests set the environment after their imports. */
  get settings(): Settings {
    return (this.#settings ??= fromEnvironment());
  }

  /** The core's side of the run. */
  get native(): Runtime {
    return (this.#native ??= this.#start());
  }

  #start(): Runtime {
    blockOfficialResources(Run.#reportOfficialSdkUse);
    this.#config = this.settings.config;
    const { engine, simulator } = this.backend;
    const native = new addon.Runtime(this.settings, Run.#waker(new WeakRef(this)), engine, simulator);
    if (native.isOffline()) this.within = applying;
    return native;
  }

  /** Whether the simulator has put a placeholder in place of a configuration value that it couldn't decrypt. */
  hasPlaceholder(key: string): boolean {
    return this.deploys && String(this.settings.config[key]).includes(unknownValue) && this.native.isOffline();
  }

  /** Wraps `func` so that the simulator learns which resources it declares from the value of `source`. */
  traced(source: Cell, func: (value: any) => unknown): (value: any) => unknown {
    const { within } = this;
    return within ? (value) => within.run(joined(within.getStore() ?? [], source.take().deps), func, value) : func;
  }

  static #reportOfficialSdkUse(error: Error): void {
    if (Run.current().deploys) Run.current().report(error);
  }

  /** The native side holds this function, and must not keep a finished run and its thread alive through it. */
  static #waker(run: WeakRef<Run>): () => void {
    return () => run.deref()?.deliver();
  }

  /** Makes this the default run. */
  makeDefault(): this {
    processRun = this; // eslint-disable-line @typescript-eslint/no-this-alias
    return this;
  }

  /** Whether this is the default run. */
  get isDefault(): boolean {
    return this === processRun;
  }

  /** Calls `action` in this run. Any asynchronous work that it starts belongs to this run too. */
  enter<T>(action: () => T): T {
    return Run.current() === this ? action() : scoped.run(this, action);
  }

  /** A resource's id in the core. A resource from another run, or from the engine, is added by its URN. */
  idOf(resource: object): number {
    const handle = handleOf(resource);
    if (handle?.run === this) return handle.id;
    const { urn, id, getPackage } = resource as any;
    const [urnCell, idCell] = [cellOf(urn), id && getPackage && cellOf(id)];
    if (!urnCell.settled || idCell?.settled === false) {
      throw ownError("invalid-use", "a resource of another run was used in this one before it had been registered");
    }
    const adopted = this.native.adopt(urnCell.take().value, idCell && (idCell.take().value ?? ""));
    this.resources[adopted] ??= resource;
    return adopted;
  }

  /** Returns the id by which the core will call `target`. */
  callback<C extends Call>(target: unknown, serve: Callback<C>["serve"]): number {
    return this.callbacks.push({ target, serve }) - 1;
  }

  log(severity: Severity, text: string, resource?: object, streamId = 0, ephemeral = false): void {
    if (!this.deploys) return print(severity, text);
    const handle = handleOf(resource);
    this.native.log(severity, text, handle?.run === this ? handle.id : undefined, streamId, ephemeral);
    this.expectEvents();
  }

  /**
   * Reports a finding at the level that the stack gives its code. As an error it fails the run, and is thrown.
   *
   * @param text Without it, the message is the code's own description.
   */
  diagnose(code: Code, text: string | undefined, about: { resource?: object; position?: Position } = {}): void {
    if (!this.hasBackend) return print(Severity.Warning, label(code, addon.escape(text ?? "")));
    const handle = handleOf(about.resource);
    const failure = this.native.report(code, text, handle?.run === this ? handle.id : undefined, about.position);
    if (failure && handle) handle.failure = { error: this.errorOf(failure) };
    this.check(failure);
  }

  /** Throws if a check in the core has failed. That fails a deployment even if the error is caught. */
  check(failure: Failure | null): void {
    this.expectEvents();
    if (!failure) return;
    const error = this.errorOf(failure);
    if (this.deploys) this.report(error);
    throw error;
  }

  /** Keeps the process alive until the core has run out of things to do. Call it after each command. */
  expectEvents(): void {
    const { native } = this;
    this.progress++;
    // An idle core sends no event, so nothing would ever end the timer.
    if (this.#keepAlive || native.busy()) this.#keepAlive ??= setInterval(() => this, 2 ** 30);
    else this.onProgress?.();
    if (this.deploys || this.#pumping) return;
    // The official mocks answer before any timer fires, and tests rely on that, so the core is waited for.
    this.#pumping = true;
    afterMicrotasks(() => {
      this.#pumping = false;
      native.catchUp();
      this.deliver();
    });
  }

  protected override endTurn(): void {
    if (!this.#native) return;
    this.#native.endTurn();
    this.expectEvents();
  }

  /** The outcome of a command. */
  outcome(ticket: Ticket): Promise<Outcome> {
    this.expectEvents();
    return new Promise((resolve) => this.#tickets.set(ticket, resolve));
  }

  /** The plain value of a command. */
  async done<T = void>(ticket: Ticket): Promise<T> {
    const { json, failure } = await this.outcome(ticket);
    if (failure) throw this.errorOf(failure);
    return json && JSON.parse(json);
  }

  /** Returns the same object for the same failure, which reaches every dependent but is reported only once. */
  errorOf({ message, engineGone, alreadyReported }: Failure): Error {
    let error = this.#errors.get(message);
    if (!error) {
      const marks = { ...(engineGone && { code: UNAVAILABLE }), ...(alreadyReported && { alreadyReported }) };
      error = Object.assign(new RunError(message), marks);
      this.#errors.set(message, error);
    }
    return error;
  }

  /** Whether something is in flight, or will be at the end of the turn. */
  get busy(): boolean {
    return !this.betweenTurns || this.#native?.busy() === true;
  }

  /** Resolves when the core next has nothing to do. */
  async quiet(): Promise<void> {
    if (this.#native?.busy()) await new Promise<void>((resolve) => this.#quietWaiters.push(resolve));
  }

  deliver(): void {
    const { native } = this;
    for (const event of native.drain()) {
      try {
        this.#dispatch(event);
      } catch (error) {
        this.report(error);
      }
    }
    const failure = this.supervised && native.failure();
    if (failure) this.report(this.errorOf(failure));
    if (native.busy()) return;
    clearInterval(this.#keepAlive);
    this.#keepAlive = undefined;
    for (const resolve of this.#quietWaiters.splice(0)) resolve();
    this.onProgress?.();
  }

  #dispatch(event: Event | number): void {
    if (typeof event === "number") return handleOf(this.resources[event])?.settle();
    switch (event.kind) {
      case "Done":
        this.#tickets.get(event.ticket)?.(event.outcome);
        return void this.#tickets.delete(event.ticket);
      case "Called":
        return void this.#answer(event);
      case "Log":
        return print(event.severity, event.text);
    }
  }

  async #answer({ ticket, callback, call }: Event & { kind: "Called" }): Promise<void> {
    const { target, serve } = this.callbacks[callback ?? -1] ?? this.backend.mocks ?? ECHO;
    try {
      const answer: Answer =
        call.kind === "Types" ? { kind: "Done" } : await this.enter(() => serve(this, target, call, ticket));
      this.native.answer(ticket, answer, () => classOfCall(call) ?? null);
    } catch (error: any) {
      this.native.answer(ticket, { kind: "Failed", message: String(error?.stack ?? error) });
    }
    this.expectEvents();
  }
}

function classOfCall(call: Call): ClassPlace | undefined {
  if (call.kind === "Types") return Run.classFor(call.token, call.version);
  return call.kind === "Resource" ? Run.classFor(call.token, JSON.parse(call.options).version) : undefined;
}

/** Logs where there is no engine. */
function print(severity: Severity, text: string): void {
  if (severity === Severity.Info) console.log(`info: [runtime] ${text}`);
  else if (severity === Severity.Warning) console.warn(`warning: [runtime] ${text}`);
  else if (severity === Severity.Error) console.error(`error: [runtime] ${text}`);
}
