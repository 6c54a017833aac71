import { AssertionError } from "node:assert";

import { Stack as Root } from "../api/stack";
import { Hosted } from "../run/hosted";
import { Run } from "../run/run";
import { addon, type Plan as NativePlan, type TestRun, type TestStack } from "../values/native";
import { Plan } from "./plan";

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

/** Runs `program` to its end, or rejects with its first failure. */
async function execute(planner: TestRun, program: () => unknown): Promise<void> {
  const { rootDirectory } = Run.current().settings;
  const settings = { ...planner.settings(), rootDirectory, organization: "organization", secretKeys: [] };
  const hosted: Hosted = new Hosted(new Run({ planner }, settings), (error) => hosted.abort(error));
  await hosted.settle(() => new Root(async () => (await program()) as any)["getData"]());
  await hosted.conclude();
  for (const error of hosted.errors) throw error;
}

/** A stack whose state lives in memory. Stacks share nothing, and any number may run at once. */
export class Stack {
  readonly #stack: TestStack;
  /** Each run starts from the state that the one before left, so those of one stack take turns. */
  #lastRun: Promise<unknown> = Promise.resolve();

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
    const plan = this.#lastRun.then(async () => {
      const run = this.#stack.begin(config && JSON.stringify(config));
      await execute(run, program);
      return new Plan(conclude(run));
    });
    this.#lastRun = plan.catch(() => {});
    return plan;
  }
}
