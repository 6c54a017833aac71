/**
 * Resources whose provider is written in the program itself. The provider is serialized by the official package,
 * which also runs it.
 *
 * @module
 */

import { Run } from "../run/run";
import { Cell } from "../values/cell";
import { serializeFunction } from "./closure";
import type { Config as StackConfig } from "./config";
import { cacheDynamicProviders } from "./engine";
import type { CustomResourceOptions } from "./generated-options";
import { fromCell, type Output } from "./output";
import type { Inputs } from "./output-types";
import { CustomResource, type ID } from "./resource";

/** One input that a provider rejects. */
export interface CheckFailure {
  /** The input's name. */
  readonly property: string;
  /** What is wrong with it. */
  readonly reason: string;
}

/** The result of checking new inputs. */
export interface CheckResult<I = any> {
  /** The inputs to use. */
  readonly inputs?: I;
  /** The inputs that it rejects. */
  readonly failures?: CheckFailure[];
}

/** What a provider would do about changed inputs. */
export interface DiffResult {
  /** Whether anything changes. */
  readonly changes?: boolean;
  /** The changed inputs that force a replacement. */
  readonly replaces?: string[];
  /** The outputs that stay as they are. */
  readonly stables?: string[];
  /** Whether a replacement removes the old resource first. */
  readonly deleteBeforeReplace?: boolean;
}

/** A new resource. */
export interface CreateResult<O = any> {
  /** Its id. */
  readonly id: ID;
  /** Its outputs. */
  readonly outs?: O;
}

/** A resource as it really is. */
export interface ReadResult<O = any> {
  /** Its id. */
  readonly id?: ID;
  /** Its outputs. */
  readonly props?: O;
  /** The inputs that would give those outputs. */
  readonly inputs?: any;
}

/** An updated resource. */
export interface UpdateResult<O = any> {
  /** Its outputs. */
  readonly outs?: O;
}

/** The stack's configuration, as a provider sees it. */
export interface Config {
  /** A value, or `undefined`. */
  get: StackConfig["get"];
  /** A value that must be set. */
  require: StackConfig["require"];
}

/** What a provider receives when it starts. */
export interface ConfigureRequest {
  /** The stack's configuration. */
  config: Config;
}

/** The operations of a dynamic provider, with inputs `I` and outputs `O`. */
export interface ResourceProvider<I = any, O = any> {
  /** Runs once, before the others. */
  configure?: (req: ConfigureRequest) => Promise<void>;
  /** Validates new inputs. */
  check?: (olds: I, news: I) => Promise<CheckResult<I>>;
  /** Says what new inputs would change. */
  diff?: (id: ID, olds: O, news: I) => Promise<DiffResult>;
  /** Makes the resource. */
  create: (inputs: I) => Promise<CreateResult<O>>;
  /** Reads the resource's actual state. */
  read?: (id: ID, props?: O) => Promise<ReadResult<O>>;
  /** Changes the resource in place. */
  update?: (id: ID, olds: O, news: I) => Promise<UpdateResult<O>>;
  /** Removes the resource. */
  delete?: (id: ID, props: O) => Promise<void>;
}

/** A provider's serialized text holds what it captures, such as configuration, so each run has its own. */
function sourceOf(provider: ResourceProvider): Output<string> {
  const run = Run.current();
  let source = run.serialized.get(provider) as Output<string> | undefined;
  if (!source || !cacheDynamicProviders()) {
    const cell = new Cell(run);
    // The arrow function's own text, with the name `provider`, is part of the result.
    cell.afterPromise(
      serializeFunction(() => provider, { allowSecrets: true }),
      ({ text, containsSecrets }) => cell.settle({ value: text, known: true, secret: containsSecrets, deps: [] }),
    );
    run.serialized.set(provider, (source = fromCell<string>(cell)));
  }
  return source;
}

/** A resource that a {@link ResourceProvider} manages. */
export abstract class Resource extends CustomResource {
  /**
   * @param module A module name to put in the type token.
   * @param type The last part of the type token.
   */
  constructor(
    provider: ResourceProvider,
    name: string,
    props: Inputs,
    opts?: CustomResourceOptions,
    module?: string,
    type: string = "Resource",
  ) {
    if (props.__provider) throw new Error("The input name __provider is reserved in a dynamic resource");
    props.__provider = sourceOf(provider);
    super(`pulumi-nodejs:${module ? `dynamic/${module}` : "dynamic"}:${type}`, name, props, opts);
    if (!provider.update && !provider.diff && !opts?.id && !opts?.urn) {
      Run.current().diagnose("dynamic-provider-without-update", undefined, { resource: this });
    }
  }
}
