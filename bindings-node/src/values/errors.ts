import { type Code, label } from "./generated-codes";

/** Ends the run with its message alone, without a stack trace. */
export class RunError extends Error {
  /** @internal */
  readonly __pulumiRunError = true;

  /** Whether `obj` is a `RunError`. */
  static isInstance(obj: any): obj is RunError {
    return obj?.__pulumiRunError === true;
  }
}

/** @internal The gRPC status of a call to an engine that is gone. */
export const UNAVAILABLE = 14;
const CANCELLED = 1;

/** @internal Whether the engine has shown this failure itself, so that Ferrule has nothing to add. */
export function isAlreadyReported(error: any): boolean {
  return error?.alreadyReported === true;
}

/** Whether an error means that the engine has stopped or can't be reached. */
export function isGrpcError(err: Error): boolean {
  const { code } = err as { code?: unknown };
  return code === UNAVAILABLE || code === CANCELLED;
}

/** @internal One of Ferrule's own errors. Its message starts with `ferrule:` and ends with the diagnostic code. */
export function ownError(code: Code, text: string, Class: new (message: string) => Error = Error): Error {
  return new Class(label(code, `ferrule: ${text}`));
}
