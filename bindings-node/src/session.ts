// One run of a program: the native runtime, and the delivery of its events.

import type { AsyncLocalStorage } from "node:async_hooks";
import { clearInterval, setInterval } from "node:timers";

import { afterMicrotasks } from "./cell";
import { RunError, UNAVAILABLE } from "./errors";
import { blockOfficialResources, refuseForeignDeployment, refuseInlineProgram } from "./guard";
import {
  addon,
  type Event,
  type Failure,
  type Outcome,
  type RunSettings,
  type Runtime,
  Severity,
  type TestRun,
  type Ticket,
} from "./native";
import { Outbox } from "./outbox";
import type { Resource } from "./resource";
import type { Mocks } from "./runtime/mocks";
import { settings } from "./runtime/settings";
import { Work } from "./work";

/** A resource as one run knows it. */
export class Handle {
  /** What went wrong on this side, if the resource never reached the core. */
  failure?: { error: unknown };
  #settled = false;
  #waiting?: (() => void)[];

  constructor(
    readonly session: Session,
    readonly id: number,
    readonly resource: Resource,
  ) {}

  /** Calls `action` once the engine has answered or the resource has failed: at once, if that is past. */
  whenSettled(action: () => void): void {
    if (this.#waiting) this.#waiting.push(action);
    else if ((this.#settled ||= this.session.native.watch(this.id))) action();
    else this.#waiting = [action];
  }

  settle(): void {
    const waiting = this.#waiting;
    this.#settled = true;
    this.#waiting = undefined;
    waiting?.forEach((action) => action());
  }
}

/** A copy or a proxy of a resource has the same handle as the original. */
export function handleOf(resource: Resource | undefined): Handle | undefined {
  return resource?.__handle?.();
}

/** With no engine and no mocks, a resource's outputs are its inputs. */
const ECHO: Mocks = {
  newResource: ({ inputs }) => ({ id: undefined, state: inputs }),
  call({ token }) {
    throw new Error(`${token} needs the engine: run the program with the Pulumi CLI, or call runtime.setMocks`);
  },
};

export type Backend = { mocks: Mocks } | { planner: TestRun } | Pick<RunSettings, "monitor" | "engine" | "parallel">;

export class Session {
  static active: Session | undefined;

  /** Ties a test's callbacks to its own run, so that a late one can't land in the next test. */
  static scope: AsyncLocalStorage<Session> | undefined;

  static get current(): Session {
    refuseInlineProgram();
    const session = Session.scope?.getStore() ?? Session.active;
    if (session) return session;
    refuseForeignDeployment();
    return new Session({ mocks: ECHO });
  }

  readonly native: Runtime;
  readonly mocks: Mocks | undefined;
  readonly dryRun = settings().dryRun;
  readonly work = new Work();
  readonly outbox = new Outbox(this);
  /** The resources that were declared or adopted, by the core's number for each. */
  readonly resources: Resource[] = [];
  /** The program's transforms and hooks, by the number that the core calls each by. */
  readonly callbacks: ((args: any) => any)[] = [];
  readonly packages = new Map<string, Promise<string>>();
  root: Resource | undefined;
  /** Counts what was asked of the core, so that a pause in which nothing was can be told. */
  activity = 0;
  /** Hears of the run's first failure in the core, whether or not anything waits for what failed. */
  onFailure?: (error: Error) => void;

  readonly #tickets = new Map<Ticket, (outcome: Outcome) => void>();
  readonly #errors = new Map<string, Error>();
  readonly #quietWaiters: (() => void)[] = [];
  #config = settings().config;
  #keepAlive?: NodeJS.Timeout;
  #pumping = false;

  constructor(backend: Backend) {
    const { project, stack, dryRun, config } = settings();
    const planner = "planner" in backend ? backend.planner : undefined;
    this.mocks = "mocks" in backend ? backend.mocks : undefined;
    const run = { project, stack, dryRun, config, ...backend };
    this.native = new addon.Runtime(run, Session.#waker(new WeakRef(this)), planner);
    this.activate();
    this.expectEvents();
  }

  /** The native side holds this function, and must not keep a replaced session and its thread alive through it. */
  static #waker(session: WeakRef<Session>): () => void {
    return () => session.deref()?.deliver();
  }

  /** Makes this the run that new resources belong to. */
  activate(): void {
    Session.active = this;
    Work.current = this.work;
    blockOfficialResources((error) => this.mocks ?? this.work.report(error));
  }

  /** Keeps the process alive until the core has run out of things to do. Call it after each command. */
  expectEvents(): void {
    this.activity++;
    this.#keepAlive ??= setInterval(() => this, 2 ** 30);
    if (this.mocks && !this.#pumping) this.#pump();
  }

  /** The official mocks answer before any timer fires, and tests rely on that, so the core is waited for. */
  #pump(): void {
    this.#pumping = true;
    afterMicrotasks(() => {
      this.#pumping = false;
      this.native.catchUp();
      this.deliver();
    });
  }

  /** Unit tests set configuration after their mocks. */
  syncConfig(): void {
    if (this.#config !== settings().config) this.native.configure((this.#config = settings().config));
  }

  /** Calls `action` with the outcome of a command. */
  onDone(ticket: Ticket, action: (outcome: Outcome) => void): void {
    this.#tickets.set(ticket, action);
    this.expectEvents();
  }

  /** A promise of a command's plain value. */
  done<T = void>(ticket: Ticket): Promise<T> {
    return new Promise((resolve, reject) =>
      this.onDone(ticket, ({ value, error }) => (error ? reject(this.errorOf(error)) : resolve(value as T))),
    );
  }

  /** The same object for the same failure, which reaches every dependent and should be reported once. */
  errorOf({ kind, message }: Failure): Error {
    let error = this.#errors.get(message);
    if (!error) {
      error = Object.assign(new RunError(message), kind === "Unavailable" && { code: UNAVAILABLE });
      this.#errors.set(message, error);
    }
    return error;
  }

  /** Whether nothing is held, in flight or waiting to run. */
  get idle(): boolean {
    return this.outbox.empty && this.work.open.size === 0 && !this.native.busy() && !this.native.outstanding();
  }

  /** Resolves when the core next has nothing to do. */
  async quiet(): Promise<void> {
    if (this.native.busy()) await new Promise<void>((resolve) => this.#quietWaiters.push(resolve));
  }

  deliver(): void {
    for (const event of JSON.parse(this.native.drain()) as Event[]) {
      try {
        this.#dispatch(event);
      } catch (error) {
        this.work.report(error);
      }
    }
    const failure = this.onFailure && this.native.failure();
    if (failure) this.onFailure?.(this.errorOf(JSON.parse(failure)));
    if (!this.native.busy()) {
      clearInterval(this.#keepAlive);
      this.#keepAlive = undefined;
      for (const resolve of this.#quietWaiters.splice(0)) resolve();
      this.work.onProgress?.();
    }
  }

  #dispatch(event: Event): void {
    switch (event[0]) {
      case "settled":
        return handleOf(this.resources[event[1]])?.settle();
      case "done": {
        const action = this.#tickets.get(event[1]);
        this.#tickets.delete(event[1]);
        return action?.(event[2]);
      }
      case "callback":
        return (require("./callbacks") as typeof import("./callbacks")).serve(this, event[1], event[2]);
      case "log":
        return print(event[1], event[2]);
    }
  }
}

/** Logs where there is no engine. */
export function print(severity: Severity, text: string): void {
  if (severity === Severity.Info) console.log(`info: [runtime] ${text}`);
  else if (severity === Severity.Warning) console.warn(`warning: [runtime] ${text}`);
  else if (severity === Severity.Error) console.error(`error: [runtime] ${text}`);
}
