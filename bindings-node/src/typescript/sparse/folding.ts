// Replaces declarations with empty stand-ins, and notices when the compiler looks into one.

import type * as ts from "typescript";

import { Doubt } from "./graph";
import type { Body, Reexport } from "./outline";

/** What one file may have folded. */
export interface Foldable {
  bodies: Body[];
  /** Here `from` is a file. */
  reexports: Reexport[];
}

/** Where a body, or the stand-in for a body or re-export, lies in a folded text. */
export interface Place {
  names: string[];
  start: number;
  end: number;
  kind: "kept" | "body" | "reexport";
}

export interface Folded {
  text: string;
  places: Place[];
}

/** The fields of a symbol that lead to its declarations. The others are the same for a body and its stand-in. */
const CONTENT = ["declarations", "valueDeclaration", "members", "exports"];
/** The stand-in for a re-export is no alias. All that it shares with one is its name, and whether it is a value. */
const IDENTITY = [...CONTENT, "id", "mergeId", "parent", "exportSymbol", "constEnumOnlyModule"];

function standIn({ names, whole }: Reexport): string {
  const declare = (name: string) => (whole ? `namespace ${name} { const _: 0 }` : `interface ${name} {}`);
  // A declaration file without an export statement would export everything.
  return names.map((name) => `export declare ${declare(name)}`).join(" ") + (whole ? "" : " export {};");
}

/** The text of `source` with stand-ins for `reexports`, and for the `bodies` that aren't `kept`. */
export function fold(source: Buffer, { bodies, reexports }: Foldable, kept: (name: string) => boolean): Folded {
  type Edit = { start: number; end: number; text?: string; names: string[]; kind?: Place["kind"] };
  const edits = bodies.map(([name, start, end, text]): Edit => {
    return kept(name) ? { start, end, names: [name], kind: "kept" } : { start, end, text, names: [name], kind: "body" };
  });
  for (const reexport of reexports) {
    const [[start, end], ...cuts] = reexport.ranges;
    edits.push({ start, end, text: standIn(reexport), names: reexport.names, kind: "reexport" });
    for (const [start, end] of cuts) edits.push({ start, end, text: "", names: [] });
  }
  edits.sort((one, other) => one.start - other.start);

  const parts: string[] = [];
  const places: Place[] = [];
  let [done, length] = [0, 0];
  for (const { start, end, text = source.toString("utf8", start, end), names, kind } of edits) {
    const before = source.toString("utf8", done, start);
    parts.push(before, text);
    length += before.length + text.length;
    if (kind) places.push({ names, start: length - text.length, end: length, kind });
    done = end;
  }
  return { text: [...parts, source.toString("utf8", done)].join(""), places };
}

/** Calls `hear` when one of the `fields` is first read or written, after which they are plain again. */
function guard(symbol: any, fields: string[], hear: () => void): void {
  const values = fields.map((field) => symbol[field]);
  const release = () => {
    const plain = { configurable: true, enumerable: true, writable: true };
    fields.forEach((field, at) => Object.defineProperty(symbol, field, { ...plain, value: values[at] }));
    hear();
    return symbol;
  };
  for (const field of fields) {
    const [get, set] = [() => release()[field], (value: unknown) => (release()[field] = value)];
    Object.defineProperty(symbol, field, { configurable: true, enumerable: true, get, set });
  }
}

/**
 * Guards the symbols of a bound file's `places`.
 *
 * @param hear Is told each name that the compiler looks into, and whether it found a stand-in there.
 */
export function watch(
  { isModuleDeclaration, isModuleBlock, isVariableStatement, isExportDeclaration }: typeof ts,
  file: ts.SourceFile,
  places: Place[],
  hear: (name: string, wasFolded: boolean) => void,
): void {
  const watched = new Map<any, Place>();
  const found = new Set<Place>();
  let next = 0;
  const visit = (statements: readonly ts.Statement[]) => {
    for (const statement of statements) {
      while (next < places.length && places[next].end < statement.pos + 1) next++;
      const place = places[next];
      if (!place || isExportDeclaration(statement)) continue;
      if (place.start < statement.end && statement.end <= place.end) {
        const node: any = isVariableStatement(statement) ? statement.declarationList.declarations[0] : statement;
        for (const symbol of node.localSymbol ? [node.symbol, node.localSymbol] : [node.symbol]) {
          // An alias wouldn't have merged with the other declaration.
          if (place.kind === "reexport" && symbol.declarations.length > 1)
            place.names.forEach((name) => hear(name, true));
          if (place.kind !== "kept" || !watched.has(symbol)) watched.set(symbol, place);
        }
        found.add(place);
      } else if (isModuleDeclaration(statement) && statement.body && isModuleBlock(statement.body)) {
        visit(statement.body.statements);
      }
    }
  };
  visit(file.statements);
  if (found.size < places.length) throw new Doubt(`The compiler reads ${file.fileName} unlike its outline`);
  for (const [symbol, { names, kind }] of watched) {
    guard(symbol, kind === "reexport" ? IDENTITY : CONTENT, () => names.forEach((name) => hear(name, kind !== "kept")));
  }
}
