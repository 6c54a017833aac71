import { AssertionError } from "node:assert";

import type { Plan as NativePlan } from "./generated-tools";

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
  /** What the simulator could not know. */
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

  /** The resource is certain to be neither replaced nor deleted. */
  assertNotReplaced(name: string): void {
    this.#check("not_replaced", name);
  }

  /** As with `--keep`, every existing resource that `selector` matches is certain to survive. */
  assertKept(selector: string): void {
    this.#check("kept", selector);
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
