/**
 * The Pulumi programming model on Ferrule's core. Under `ferrule/register`, `@pulumi/pulumi` gives these same objects.
 *
 * @module ferrule
 */

import { officialNamespace } from "./official";

export * from "./resource";
export * from "./builtins";
export * from "./config";
export * from "./errors";
export type {
  ComponentResourceOptions,
  CustomResourceOptions,
  DescendantOptions,
  ResourceOptions,
} from "./generated-options";
export * from "./hooks";
export { OutputToStringError } from "./lifting";
export * from "./options";
export * from "./output";
export * from "./output-types";
export { requirePulumiVersion } from "./runtime/engine";
export { getOrganization, getProject, getRootDirectory, getStack } from "./runtime/settings";
export * from "./transforms";
export * from "./urn";

export * as asset from "./asset";
export * as dynamic from "./dynamic";
export * as iterable from "./iterable";
export * as log from "./log";
export * as runtime from "./runtime";
export * as utils from "./utils";

/** The official package's Automation API. It is loaded at its first use. */
export const automation: any = officialNamespace("automation");

/** The official package's provider hosting. It is loaded at its first use. */
export const provider: any = officialNamespace("provider");

/** @internal Tells the closure serializer not to `require` this module in the code that it writes. */
export const deploymentOnlyModule = true;
