/**
 * What provider packages and unit tests use: invokes, mocks, stack transforms and closure serialization.
 *
 * @module
 */

export * from "./api/closure";
export * from "./api/engine";
export { registerErrorHook, registerResourceHook } from "./api/hooks";
export * from "./api/invoke";
export { deserializeProperty } from "./api/received";
export {
  getResourceModule,
  getResourcePackage,
  registerResourceModule,
  registerResourcePackage,
  type ResourceModule,
  type ResourcePackage,
} from "./api/registry";
export { registerResourceOutputs } from "./api/resource";
export * from "./api/settings";
export * from "./api/stack";
export {
  type MockCallArgs,
  type MockCallResult,
  type MockResourceArgs,
  type MockResourceResult,
  type Mocks,
  setMocks,
} from "./testing/mocks";
export * from "./values/wire";
