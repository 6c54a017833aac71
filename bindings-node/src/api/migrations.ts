import { Run } from "../run/run";
import type { Answer, MigrationCall } from "../values/native";
import type { URN } from "./resource";

/** A component's saved state. */
export interface StateMigrationArgs {
  /** The component's URN. */
  urn: URN;
  /** Its entry in the state, followed by those of the resources under it, as `pulumi stack export` writes them. */
  oldState: Record<string, any>[];
}

/** What takes the place of a component's saved state. */
export interface StateMigrationResult {
  /** The new entries. */
  newState: Record<string, any>[];
  /** For each URN that is gone, the one that takes over what referred to it. */
  successors?: Record<URN, URN>;
}

/** Rewrites a component's saved state before the engine compares it. It returns `undefined` to leave it as it is. */
export type StateMigration = (
  args: StateMigrationArgs,
) => StateMigrationResult | undefined | Promise<StateMigrationResult | undefined>;

/** @internal The engine answers no request during a migration, so the function runs where requests are refused. */
export async function serveMigration(run: Run, migration: StateMigration, call: MigrationCall): Promise<Answer> {
  const refusal = `the state migration of ${call.urn} may only rewrite the state: make resources and calls outside it`;
  const inside = Object.assign(new Run({ refusal }, run.settings), { report: run.report });
  const result = await inside.enter(() => migration({ urn: call.urn, oldState: JSON.parse(call.oldState) }));
  if (!result) return { kind: "Done" };
  return { kind: "Migrated", newState: JSON.stringify(result.newState), successors: result.successors ?? {} };
}
