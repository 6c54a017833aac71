import type { Resource } from "./resource";

export { isGrpcError, RunError } from "../values/errors";

/** Ends the run with a message that the CLI shows beside one resource. */
export class ResourceError extends Error {
  /** @internal The official package spells the marker this way. */
  readonly __pulumResourceError = true;

  constructor(
    message: string,
    /** The resource that the message is about. */
    public resource: Resource | undefined,
    /** Whether to leave the stack trace out. */
    public hideStack?: boolean,
  ) {
    super(message);
  }

  /** Whether `obj` is a `ResourceError`. */
  static isInstance(obj: any): obj is ResourceError {
    return obj?.__pulumResourceError === true;
  }
}

/** What is wrong with one input. */
export interface InputPropertyErrorDetails {
  /** The input's path. */
  propertyPath: string;
  /** What is wrong with it. */
  reason: string;
}

/** Rejects one input of a component. */
export class InputPropertyError extends Error {
  /** @internal */
  readonly __pulumiInputPropertyError = true;
  /** The input's path. */
  propertyPath: string;
  /** What is wrong with it. */
  reason: string;

  constructor({ propertyPath, reason }: InputPropertyErrorDetails) {
    super(reason);
    this.propertyPath = propertyPath;
    this.reason = reason;
  }

  /** Whether `obj` is an `InputPropertyError`. */
  static isInstance(obj: any): obj is InputPropertyError {
    return obj?.__pulumiInputPropertyError === true;
  }
}

/** Rejects several inputs of a component. */
export class InputPropertiesError extends Error {
  /** @internal */
  readonly __pulumiInputPropertiesError = true;
  /** What is wrong with each. */
  errors: InputPropertyErrorDetails[];

  constructor(args: {
    /** A summary. */
    message: string;
    /** What is wrong with each input. */
    errors: InputPropertyErrorDetails[];
  }) {
    super(args.message);
    this.errors = args.errors;
  }

  /** Whether `obj` is an `InputPropertiesError`. */
  static isInstance(obj: any): obj is InputPropertiesError {
    return obj?.__pulumiInputPropertiesError === true;
  }
}
