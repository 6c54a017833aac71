import { callerOf } from "../run/positions";
import { Run } from "../run/run";
import { Cell } from "../values/cell";
import { Encoder } from "../values/encoder";
import { ownError, RunError } from "../values/errors";
import type { DescendantOptions } from "./generated-options";
import type { PropertyPath } from "./path-types";
import { withTokens } from "./rule-types";

/** A rule whose paths are checked against `Type`, if that is a class. */
export type Rule<Type, Path> = {
  [Key in keyof DescendantOptions]: Key extends "type"
    ? Type
    : string[] extends DescendantOptions[Key]
      ? PropertyPath<Type, Path>[]
      : DescendantOptions[Key];
};

/**
 * Gives lifecycle options to every resource of a type in the stack, the children of remote components included. A
 * resource's own options and nearer rules win. Call it before making any resource. If the type is a class, the editor
 * completes the paths and the compiler checks them.
 *
 * ```ts
 * lifecycle({ type: aws.ecs.Service, ignoreChanges: ["desiredCount"] });
 * lifecycle({ type: "aws:s3/*", ignoreChanges: ["tags.team"] });
 * ```
 */
export function lifecycle<Type extends DescendantOptions["type"], Path extends string>(rule: Rule<Type, Path>): void {
  const run = Run.forRequest();
  try {
    const text = new Encoder(run, [withTokens(rule)]).run();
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
