import { inspect } from "node:util";

import type { Run } from "../run/run";
import { isAlreadyReported } from "../values/errors";
import { addon, Severity } from "../values/native";
import { ResourceError, RunError } from "./errors";

function describe(error: any): string {
  if (RunError.isInstance(error) || (ResourceError.isInstance(error) && error.hideStack)) return error.message;
  // A resource's own properties would fill the screen.
  const text = ResourceError.isInstance(error) ? error.stack : typeof error === "string" ? error : inspect(error);
  return `Nothing in the program caught this error:\n${addon.escape(String(text), true)}`;
}

/** Shows what a program has thrown, beside its resource if it names one. */
export function logFailure(run: Run, error: unknown): void {
  if (isAlreadyReported(error)) return;
  run.log(Severity.Error, describe(error), ResourceError.isInstance(error) ? error.resource : undefined);
}
