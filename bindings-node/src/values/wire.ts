// Values that come from the engine, in the JSON form that the protocol gives them.

import * as asset from "./asset";
import { unknown } from "./markers";

/** The string that stands for a value that isn't known yet. */
export const unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** The key that marks an object as one of the special values. */
export const specialSigKey = "4dabf18193072939515e22adb298388d";
/** Marks an asset. */
export const specialAssetSig = "c44067f5952c0a294b673a41bacd8c17";
/** Marks an archive. */
export const specialArchiveSig = "0def7320c3a5731c473e5ecbe6d01bc7";
/** Marks a secret. */
export const specialSecretSig = "1b47061264138c4ac30d75fd1eb44270";
/** Marks a reference to a resource. */
export const specialResourceSig = "5cf8f73096256a8f31e491e813e4eb8e";
/** Marks an output with its dependencies. */
export const specialOutputValueSig = "d0e6a833031e9bbcd3f4e8bde6ca49a4";

/** Whether `obj` is a secret in its wire form, as mocks and transforms are given secrets. */
export function isRpcSecret(obj: any): boolean {
  return obj?.[specialSigKey] === specialSecretSig;
}

/** The value of a secret in its wire form, or else `obj` itself. */
export function unwrapRpcSecret(obj: any): any {
  return isRpcSecret(obj) ? obj.value : obj;
}

/** @internal */
export function serializeSecretValue(value: unknown): object {
  return { [specialSigKey]: specialSecretSig, value: value ?? null };
}

/** @internal Makes the objects that belong to a higher layer. Each function is given the wire form. */
export interface Reviver {
  resource(reference: { urn: string; id?: unknown; packageVersion?: string }): unknown;
  output(output: { value?: unknown; secret?: boolean; dependencies?: string[] }, content: unknown): unknown;
}

/** @internal A secret anywhere inside makes the whole a secret, in wire form. */
export function revive(wire: any, keepUnknowns: boolean, reviver: Reviver): any {
  let secret = false;
  const visit = (value: any): any => {
    if (value === unknownValue) return keepUnknowns ? unknown : undefined;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(visit);
    switch (value[specialSigKey]) {
      case specialSecretSig:
        secret = true;
        return visit(value.value);
      case specialAssetSig:
        if (value.path) return new asset.FileAsset(value.path);
        return value.uri ? new asset.RemoteAsset(value.uri) : new asset.StringAsset(value.text ?? "");
      case specialArchiveSig:
        if (value.path) return new asset.FileArchive(value.path);
        return value.uri ? new asset.RemoteArchive(value.uri) : new asset.AssetArchive(visit(value.assets ?? {}));
      case specialResourceSig:
        return reviver.resource(value) ?? (value.id ? visit(value.id) : value.urn);
      case specialOutputValueSig:
        return reviver.output(value, revive(value.value, keepUnknowns, reviver));
      // JSON has no NaN or infinity, so the native module marks them.
      case "number":
        return Number(value.value);
      default:
        return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
    }
  };
  const value = visit(wire);
  return secret ? { [specialSigKey]: specialSecretSig, value } : value;
}
