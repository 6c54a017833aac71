import { AssertionError } from "node:assert";
import path = require("node:path");

import { Stack as Root } from "../api/stack";
import { InProcessRun } from "../run/in-process";
import { Run } from "../run/run";
import { RunError } from "../values/errors";
import type { Plan as NativePlan, TestRun, TestStack } from "./generated-tools";
import { Plan } from "./plan";
import { loadTools, PACKAGE } from "./tools";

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
  /** Whether to ask the installed provider plugins about the types that have no rules. It needs `state`. */
  providers?: boolean;
}

/** A function that declares resources, or the folder of a project. */
export type Program = (() => unknown) | string;

/** Runs `program` to its end, or rejects with its first failure. */
async function execute(testRun: TestRun, program: () => unknown): Promise<void> {
  const { rootDirectory } = Run.current().settings;
  const [simulator, project, stack, config] = testRun.settings();
  const settings = { project, stack, config, dryRun: true, rootDirectory, organization: "organization" };
  const run = new Run({ simulator }, { ...settings, secretKeys: [] });
  const inProcess: InProcessRun = new InProcessRun(run, (error) => inProcess.abort(error));
  await inProcess.settle(() => new Root(async () => (await program()) as any)["getData"]());
  await inProcess.conclude();
  for (const error of inProcess.errors) throw error;
}

/** A stack whose state lives in memory. Stacks share nothing, and any number may run at once. */
export class Stack {
  readonly #stack: TestStack;
  readonly #folder: string | undefined;
  /** Each run starts from the state that the one before left, so those of one stack take turns. */
  #lastRun: Promise<unknown> = Promise.resolve();

  /** @param folder The project to run when a method is given no program. */
  constructor(options: StackOptions = {}, folder?: string) {
    this.#folder = folder === undefined ? undefined : path.resolve(folder);
    this.#stack = new (loadTools().TestStack)(JSON.stringify(options), this.#folder);
  }

  /**
   * A stack whose {@link up} and {@link plan} run the project in `folder`, on its stack file. Each run is a process of
   * its own, so it sees the files as they are then. The `config` option overrides the stack file.
   */
  static fromProject(folder: string, options: StackOptions = {}): Stack {
    return new this(options, folder);
  }

  /**
   * Runs `program` and keeps the new state. Rejects if the program or the deployment fails.
   *
   * @param config Overrides the stack's configuration for this run.
   */
  up(program?: Program, config?: Record<string, unknown>): Promise<Plan> {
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
  plan(program?: Program, config?: Record<string, unknown>): Promise<Plan> {
    return this.#run(program, config, (run) => this.#stack.plan(run));
  }

  #run(given: Program | undefined, config: object | undefined, conclude: (run: TestRun) => NativePlan): Promise<Plan> {
    const [program, overrides] = [given ?? this.#folder, config && JSON.stringify(config)];
    const plan = this.#lastRun.then(async () => {
      if (program === undefined)
        throw new TypeError("This stack has no project, so it needs a program; see fromProject");
      if (typeof program === "string") {
        return new Plan(conclude(this.#stack.runProject(program, overrides, process.execPath, PACKAGE)));
      }
      const run = this.#stack.begin(overrides);
      await execute(run, program).catch((error) => {
        run.abandon();
        // A TypeError is typical of code that reads the empty result of an invoke without a mock.
        const advice = error?.name === "TypeError" && run.missingMocks();
        throw advice ? new RunError(advice, { cause: error }) : error;
      });
      return new Plan(conclude(run));
    });
    this.#lastRun = plan.catch(() => {});
    return plan;
  }
}
