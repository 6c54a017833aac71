// The errors for a program that can't be compiled or started.

import { RunError } from "../values/errors";
import { label } from "../values/generated-codes";

/** The compiler has rejected the program or its tsconfig. `report` is the compiler's formatted output. */
export function compileError(report: string): RunError {
  return new RunError(label("type-error", `Unable to compile TypeScript:\n${report.trimEnd()}`));
}

/** The error for a program that can't be started. */
export function invalidProject(message: string): RunError {
  return new RunError(label("invalid-project", message));
}

export function unsupported(message: string): RunError {
  return new RunError(label("unsupported", message));
}
