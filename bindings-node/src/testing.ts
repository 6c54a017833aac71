/**
 * Runs a program on the offline planner, keeps the resulting state, and plans a second version against it.
 *
 * @module ferrule/testing
 */

import "./entry";

import { AssertionError } from "node:assert";
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers";

import { addon, type Plan as NativePlan, type TestRun, type TestStack } from "./native";
import { settings } from "./runtime/settings";
import { Stack as Root } from "./runtime/stack";
import { Session } from "./session";
import { Work } from "./work";

/** What a provider would decide about one type. */
export interface Rule {
  /** The paths of the inputs whose change forces a replacement. */
  forceNew?: string[];
  /** Whether the provider removes the old resource first. */
  deleteBeforeReplace?: boolean;
  /** How the provider reports differences, as in a rules file. */
  diff?: string;
}

/** Where a {@link Stack} starts from. */
export interface StackOptions {
  /** The project's name in URNs. The default is the one in `state`, or else `project`. */
  project?: string;
  /** The stack's name in URNs. The default is the one in `state`, or else `dev`. */
  stack?: string;
  /** Configuration. A key without a namespace belongs to the project. */
  config?: Record<string, unknown>;
  /** What providers would decide, by type token. */
  rules?: Record<string, Rule>;
  /** Results of functions and outputs of resources, as in a mocks file. */
  mocks?: Record<string, unknown>;
  /** The path of a file written by `pulumi stack export`. */
  state?: string;
}

/** One thing that the engine would do. */
export interface Step {
  /** The engine's word for it, such as `update` or `delete-replaced`. */
  op: string;
  /** The resource's URN. */
  urn: string;
  /** Its type. */
  type: string;
  /** Its name. */
  name: string;
  /** Why. */
  reasons: string[];
}

/** Why a deployment would fail. */
export interface PlanError {
  /** The sort of failure. */
  kind: string;
  /** The explanation. */
  message: string;
  /** The resource that it concerns. */
  urn?: string | null;
}

/**
 * What a deployment would do. A resource is named by its logical name, by `type::name` or by its URN. An assertion
 * that fails throws an `AssertionError` with the whole plan in its message.
 */
export class Plan {
  /** The steps, in order. */
  readonly steps: Step[];
  /** The warnings that the program gave. */
  readonly warnings: string[];
  /** What the planner could not know. */
  readonly notes: string[];
  /** Why the deployment would fail, if it would. */
  readonly error: PlanError | null;
  readonly #plan: NativePlan;

  /** @internal */
  constructor(plan: NativePlan) {
    this.#plan = plan;
    ({ steps: this.steps, warnings: this.warnings, notes: this.notes, error: this.error } = JSON.parse(plan.json()));
  }

  /** One resource's operations, in order. */
  ops(name: string): string[] {
    return this.#plan.ops(name);
  }

  /** The sentences that explain one resource's operations. */
  reasons(name: string): string[] {
    return this.#plan.reasons(name);
  }

  /** The plan as `ferrule plan` prints it. */
  toString(): string {
    return this.#plan.text();
  }

  /** Every step is `same`. */
  assertNoChanges(): void {
    this.#check("no_changes");
  }

  /** The resource is left alone. */
  assertSame(name: string): void {
    this.#check("same", name);
  }

  /** Its only step is `create`. */
  assertCreated(name: string): void {
    this.#check("created", name);
  }

  /** Its only step is `update`. */
  assertUpdated(name: string): void {
    this.#check("updated", name);
  }

  /** Its only step is `delete`. */
  assertDeleted(name: string): void {
    this.#check("deleted", name);
  }

  /** It is replaced, in either order. */
  assertReplaced(name: string): void {
    this.#check("replaced", name);
  }

  /** It is neither replaced nor deleted, and nothing that the planner can't see could replace it. */
  assertNotReplaced(name: string): void {
    this.#check("not_replaced", name);
  }

  /** The old one is deleted before a successor exists. */
  assertDeletedFirst(name: string): void {
    this.#check("deleted_first", name);
  }

  /** Both are deleted or replaced, and `name` goes first. */
  assertDeletedBefore(name: string, other: string): void {
    this.#check("deleted_before", name, other);
  }

  /** The deployment would fail, with an error that contains `text`. */
  assertFails(text: string = ""): void {
    this.#check("fails", text);
  }

  #check(assertion: string, ...args: string[]): void {
    const message = this.#plan.check(assertion, args);
    if (message !== null) throw new AssertionError({ message });
  }
}

/** Resolves when the program has nothing left to do, or rejects with its first failure. */
function complete(session: Session, program: () => unknown): Promise<void> {
  let settle: () => void;
  return new Promise<void>((resolve, reject) => {
    session.work.report = reject;
    session.work.onProgress = () => setImmediate(() => session.idle && resolve());
    // An input that never settles leaves the event loop empty, and `finish` then names it.
    process.once("beforeExit", (settle = () => resolve()));
    new Root(async () => (await program()) as any)["getData"]().catch(reject);
  }).finally(() => process.off("beforeExit", settle));
}

async function execute(run: TestRun, program: () => unknown): Promise<void> {
  const outer = { settings: { ...settings() }, session: Session.active, work: Work.current };
  Object.assign(settings(), JSON.parse(run.settings()), { dryRun: true, organization: "organization", secretKeys: [] });
  try {
    const session = new Session({ planner: run });
    await (Session.scope ??= new AsyncLocalStorage()).run(session, () => complete(session, program));
    if (session.work.open.size > 0 && !session.native.outstanding()) throw new Error("An apply never settled");
    await session.done(session.native.finish());
  } finally {
    Object.assign(settings(), outer.settings);
    [Session.active, Work.current] = [outer.session, outer.work];
  }
}

/** Configuration is global to a program, so runs take turns even when tests run side by side. */
let lastRun: Promise<unknown> = Promise.resolve();

/** A stack whose state lives in memory. Every run gets a new runtime, so tests share nothing. */
export class Stack {
  readonly #stack: TestStack;

  constructor(options: StackOptions = {}) {
    this.#stack = new addon.TestStack(JSON.stringify(options));
  }

  /**
   * Runs `program` and keeps the new state. Rejects if the program or the deployment fails.
   *
   * @param config Overrides the stack's configuration for this run.
   */
  up(program: () => unknown, config?: Record<string, unknown>): Promise<Plan> {
    return this.#run(program, config, (run) => {
      try {
        return this.#stack.up(run);
      } catch (error) {
        throw new AssertionError({ message: (error as Error).message });
      }
    });
  }

  /**
   * Runs `program` and keeps nothing. A deployment that would fail is reported in {@link Plan.error}.
   *
   * @param config Overrides the stack's configuration for this run.
   */
  plan(program: () => unknown, config?: Record<string, unknown>): Promise<Plan> {
    return this.#run(program, config, (run) => this.#stack.plan(run));
  }

  #run(program: () => unknown, config: object | undefined, conclude: (run: TestRun) => NativePlan): Promise<Plan> {
    const plan = lastRun.then(async () => {
      const run = this.#stack.begin(config && JSON.stringify(config));
      await execute(run, program);
      return new Plan(conclude(run));
    });
    lastRun = plan.catch(() => {});
    return plan;
  }
}
