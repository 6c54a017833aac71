/**
 * The Pulumi programming model on Ferrule's core. Under `ferrule/register`, `@pulumi/pulumi` gives these same objects.
 *
 * @module ferrule
 */

import { officialNamespace } from "./run/official";

export * from "./api/resource";
export * from "./api/builtins";
export * from "./api/config";
export * from "./api/errors";
export type {
  ComponentResourceOptions,
  CustomResourceOptions,
  DescendantOptions,
  ResourceOptions,
} from "./api/generated-options";
export {
  ErrorHook,
  type ErrorHookArgs,
  type ErrorHookFunction,
  registerErrorHook,
  registerResourceHook,
  ResourceHook,
  type ResourceHookArgs,
  type ResourceHookBinding,
  type ResourceHookFunction,
  type ResourceHookOptions,
} from "./api/hooks";
export { lifecycle, type Rule } from "./api/lifecycle";
export { OutputToStringError } from "./api/lifting";
export type { StateMigration, StateMigrationArgs, StateMigrationResult } from "./api/migrations";
export { mergeOptions, path } from "./api/options";
/** @internal */
export { expandProviders, merge } from "./api/options";
export * from "./api/output";
export * from "./api/output-types";
export type { CustomResourceClass, PropertyPath, ResourceClass } from "./api/path-types";
export { paths } from "./api/paths";
export { requirePulumiVersion } from "./api/engine";
export { getOrganization, getProject, getRootDirectory, getStack } from "./api/settings";
export * from "./api/transforms";
export * from "./api/urn";
export { isActive, require } from "./process/presence";

export * as asset from "./values/asset";
export * as dynamic from "./api/dynamic";
export * as iterable from "./api/iterable";
export * as log from "./api/log";
export * as runtime from "./runtime";
export * as utils from "./api/utils";

/** The official package's Automation API, loaded at its first use. Under the preload, Ferrule runs its inline programs. */
export const automation: any = officialNamespace("automation");

/** The official package's provider hosting. It is loaded at its first use. */
export const provider: any = officialNamespace("provider");

/** @internal Tells the closure serializer not to `require` this module in the code that it writes. */
export const deploymentOnlyModule = true;
