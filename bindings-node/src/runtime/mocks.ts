import type { ComponentResourceOptions, CustomResourceOptions } from "../generated-options";
import { Session } from "../session";
import { settings } from "./settings";

/** A resource that is registered or read under mocks. */
export interface MockResourceArgs {
  /** Its type. */
  type: string;
  /** Its name. */
  name: string;
  /** Its inputs. Read a secret one with {@link unwrapRpcSecret}. */
  inputs: any;
  /** The reference of its provider, or empty for the default one. */
  provider?: string;
  /** Whether a provider manages it. */
  custom?: boolean;
  /** The id by which it is read or imported, or empty. */
  id?: string;
  /**
   * Its options as the engine would get them: after transformations and inheritance, with paths repaired and
   * components in `dependsOn` expanded. Other resources are given as objects that have only a `urn`.
   */
  readonly opts?: CustomResourceOptions & ComponentResourceOptions;
}

/** What a mocked provider made. */
export type MockResourceResult = {
  /** The resource's id. */
  id: string | undefined;
  /** Its outputs. */
  state: Record<string, any>;
};

/** A function or method that is called under mocks. */
export interface MockCallArgs {
  /** Its token. */
  token: string;
  /** Its arguments. */
  inputs: any;
  /** The reference of its provider, or empty for the default one. */
  provider?: string;
}

/** What a mocked function returns. */
export type MockCallResult = Record<string, any>;

/** Stands in for the engine and every provider, in a unit test. */
export interface Mocks {
  /** Answers a function or a method. */
  call(args: MockCallArgs): MockCallResult | Promise<MockCallResult>;
  /** Answers for a resource. */
  newResource(args: MockResourceArgs): MockResourceResult | Promise<MockResourceResult>;
}

/** Starts a new run that `mocks` answer. It takes effect at once. */
export async function setMocks(
  mocks: Mocks,
  project?: string,
  stack?: string,
  preview?: boolean,
  organization?: string,
): Promise<void> {
  settings().project = project || settings().project || "project";
  settings().stack = stack || settings().stack || "stack";
  settings().dryRun = Boolean(preview);
  settings().organization = organization;
  new Session({ mocks });
}
