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
    throwIf(this.#plan.noChanges());
  }

  /** The resource is left alone. */
  assertSame(name: string): void {
    throwIf(this.#plan.same(name));
  }

  /** Its only step is `create`. */
  assertCreated(name: string): void {
    throwIf(this.#plan.created(name));
  }

  /** Its only step is `update`. */
  assertUpdated(name: string): void {
    throwIf(this.#plan.updated(name));
  }

  /** Its only step is `delete`. */
  assertDeleted(name: string): void {
    throwIf(this.#plan.deleted(name));
  }

  /** It is replaced, in either order. */
  assertReplaced(name: string): void {
    throwIf(this.#plan.replaced(name));
  }

  /** The resource is certain to be neither replaced nor deleted. */
  assertNotReplaced(name: string): void {
    throwIf(this.#plan.notReplaced(name));
  }

  /** As with `--keep`, every existing resource that `selector` matches is certain to survive. */
  assertKept(selector: string): void {
    throwIf(this.#plan.kept(selector));
  }

  /** The old one is deleted before a successor exists. */
  assertDeletedFirst(name: string): void {
    throwIf(this.#plan.deletedFirst(name));
  }

  /** Both are deleted or replaced, and `name` goes first. */
  assertDeletedBefore(name: string, other: string): void {
    throwIf(this.#plan.deletedBefore(name, other));
  }

  /** The deployment would fail, with an error that contains `text`. */
  assertFails(text: string = ""): void {
    throwIf(this.#plan.fails(text));
  }
}

function throwIf(message: string | null): void {
  if (message !== null) throw new AssertionError({ message });
}
