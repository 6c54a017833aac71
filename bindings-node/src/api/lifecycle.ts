import { callerOf } from "../run/positions";
import { Run } from "../run/run";
import { Cell } from "../values/cell";
import { Encoder } from "../values/encoder";
import { ownError, RunError } from "../values/errors";
import type { DescendantOptions } from "./generated-options";

/**
 * Gives lifecycle options to every resource of a type in the stack, the children of remote components included. A
 * resource's own options and nearer rules win. Call it before making any resource.
 *
 * ```ts
 * lifecycle({ type: "aws:ecs:Service", ignoreChanges: ["desiredCount"] });
 * ```
 */
export function lifecycle(rule: DescendantOptions): void {
  const run = Run.forRequest();
  try {
    const text = new Encoder(run, [rule]).run();
    if (text instanceof Cell)
      throw ownError("invalid-option", "lifecycle takes plain values, not outputs or promises", RunError);
    const failure = run.native.addRule(text, callerOf(lifecycle));
    if (failure) throw run.errorOf(failure);
  } catch (error) {
    // A program that caught this would go on without the rule.
    if (run.deploys) run.report(error);
    throw error;
  } finally {
    run.expectEvents();
  }
}
