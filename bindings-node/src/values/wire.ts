// Values that come from the engine, in the JSON form that the protocol gives them.

import * as asset from "./asset";
import * as signatures from "./generated-signatures";
import { unknown } from "./markers";

export * from "./generated-signatures";

const { unknownValue, specialSigKey, specialSecretSig } = signatures;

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

/** @internal Builds resources and outputs, whose classes this layer can't import, from their wire form. */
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
      case signatures.specialAssetSig:
        if (value.path) return new asset.FileAsset(value.path);
        return value.uri ? new asset.RemoteAsset(value.uri) : new asset.StringAsset(value.text ?? "");
      case signatures.specialArchiveSig:
        if (value.path) return new asset.FileArchive(value.path);
        return value.uri ? new asset.RemoteArchive(value.uri) : new asset.AssetArchive(visit(value.assets ?? {}));
      case signatures.specialResourceSig:
        return reviver.resource(value) ?? (value.id ? visit(value.id) : value.urn);
      case signatures.specialOutputValueSig:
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
