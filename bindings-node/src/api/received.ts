// Turns values from the core into the objects that a program uses.

import { Run } from "../run/run";
import { Cell, joined, NO_RESOURCES, type Result } from "../values/cell";
import { containsUnknowns } from "../values/markers";
import type { Outcome } from "../values/native";
import { revive, type Reviver, specialOutputValueSig, specialSigKey, unwrapRpcSecret } from "../values/wire";
import { fromCell } from "./output";
import { construct, references } from "./registry";

const OBJECTS: Reviver = {
  resource: ({ urn, packageVersion }) => construct(urn, packageVersion),
  output(wire, content) {
    const deps = (wire.dependencies ?? []).map(references.resource);
    return fromCell(Cell.of(content, "value" in wire && !containsUnknowns(content), wire.secret === true, deps));
  },
};

/** Turns a value in wire form into a program's. A secret anywhere inside makes the whole a secret, in wire form. */
export function deserializeProperty(prop: any, keepUnknowns?: boolean): any {
  return revive(prop, keepUnknowns || Run.current().settings.dryRun, OBJECTS);
}

/** @internal */
export function mapValues(fields: object, convert: (value: any, key: string) => unknown): Record<string, any> {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, convert(value, key)]));
}

/** @internal Properties as callbacks get them: a secret one keeps its wire form. */
export function propertiesOf(json: string): Record<string, any> {
  return mapValues(JSON.parse(json), (value) => deserializeProperty(value));
}

/** @internal Decodes an output or a result from the core. Throws if it is a failure. */
export function resultOf(run: Run, outcome: string | Outcome, sources = NO_RESOURCES): Result {
  if (typeof outcome === "string") return { value: outcome, known: true, secret: false, deps: sources };
  const { json, known, secret, deps, failure } = outcome;
  if (failure) throw run.errorOf(failure);
  const wire = json && JSON.parse(json);
  const isPlain = known && !json?.includes(specialSigKey);
  const value = isPlain ? wire : unwrapRpcSecret(run.enter(() => revive(wire, true, OBJECTS)));
  const resourceOf = (id: number) =>
    (run.resources[id] ??= references.resource(run.native.output(id, "urn") as string));
  // An unknown output nested in the value doesn't make the whole value unknown.
  const isKnown = isPlain || ((known || json?.includes(specialOutputValueSig) === true) && !containsUnknowns(value));
  return { value, known: isKnown, secret, deps: joined(sources, deps.map(resourceOf)) };
}
