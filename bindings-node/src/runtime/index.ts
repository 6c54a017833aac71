/**
 * What provider packages and unit tests use: invokes, mocks, stack transforms and closure serialization.
 *
 * @module
 */

export { registerErrorHook, registerResourceHook } from "../hooks";
export { registerResourceOutputs } from "../resource";
export * from "./closure";
export * from "./engine";
export * from "./invoke";
export * from "./mocks";
export {
  getResourceModule,
  getResourcePackage,
  registerResourceModule,
  registerResourcePackage,
  type ResourceModule,
  type ResourcePackage,
} from "./registry";
export * from "./rpc";
export * from "./settings";
export * from "./stack";
