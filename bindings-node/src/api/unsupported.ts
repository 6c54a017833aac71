// Exports of the official package that expose its internals: gRPC clients, protobuf messages and the stages of a
// registration. Ferrule has none of these, so each is a function that throws.

import { ownError } from "../values/errors";

export const UNSUPPORTED = [
  "_reset",
  "_resetResourceModules",
  "_resetResourcePackages",
  "awaitFeatureSupport",
  "awaitStackRegistrations",
  "containsUnknownValues",
  "deserializeProperties",
  "disconnectSync",
  "getCallbacks",
  "getEngine",
  "getMaximumListeners",
  "getRegistration",
  "getResource",
  "grpcChannelOptions",
  "grpcClientOptions",
  "hookBindingFromProto",
  "mapAliasesForRequest",
  "MockMonitor",
  "prepareHooks",
  "prepareResource",
  "readResource",
  "register",
  "registerResource",
  "resetOptions",
  "resolveProperties",
  "serialize",
  "serializeProperties",
  "serializePropertiesReturnDeps",
  "serializeProperty",
  "serializeResourceProperties",
  "setMockOptions",
  "setRootResource",
  "signalAndWaitForShutdown",
  "StubErrorHook",
  "StubResourceHook",
  "suppressUnhandledGrpcRejections",
  "terminateRpcs",
  "transferProperties",
  "tryGetSyncInvokes",
  "unwrapSecretValues",
];

export function unsupported(name: string): () => never {
  return function () {
    throw ownError("unsupported", `runtime.${name} is not supported. Set FERRULE=off to run with the official SDK.`);
  };
}
