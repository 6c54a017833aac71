// Replaces declarations with empty stubs of the same name and kind, and notices when the compiler accesses a stub.

import type * as ts from "typescript";

import { FullCheckNeeded } from "./graph";
import type { Body, Reexport } from "./outline";

/** The parts of one file that can be replaced by stubs. */
export interface Stubbable {
  bodies: Body[];
  /** In these, `from` is the resolved file rather than the specifier. */
  reexports: Reexport[];
}

/** The position of a stub, or of a declaration that was kept, in the text that `applyStubs` returns. */
export interface Place {
  names: string[];
  start: number;
  end: number;
  kind: "kept" | "body" | "reexport";
}

export interface Stubbed {
  text: string;
  places: Place[];
}

/** The fields of a symbol that lead to its declarations. All other fields are the same for a stub. */
const CONTENT = ["declarations", "valueDeclaration", "members", "exports"];
/** A real re-export is an alias and its stub is not. They share only the name, and whether it is a value. */
const IDENTITY = [...CONTENT, "id", "mergeId", "parent", "exportSymbol", "constEnumOnlyModule"];

function stub({ names, whole }: Reexport): string {
  const declare = (name: string) => (whole ? `namespace ${name} { const _: 0 }` : `interface ${name} {}`);
  // A declaration file without an export statement would export everything.
  return names.map((name) => `export declare ${declare(name)}`).join(" ") + (whole ? "" : " export {};");
}

/** The text of `source` with stubs for `reexports`, and for the `bodies` that aren't `kept`. */
export function applyStubs(source: Buffer, { bodies, reexports }: Stubbable, kept: (name: string) => boolean): Stubbed {
  type Edit = { start: number; end: number; text?: string; names: string[]; kind?: Place["kind"] };
  const edits = bodies.map(([name, start, end, text]): Edit => {
    return kept(name) ? { start, end, names: [name], kind: "kept" } : { start, end, text, names: [name], kind: "body" };
  });
  for (const reexport of reexports) {
    const [[start, end], ...cuts] = reexport.ranges;
    edits.push({ start, end, text: stub(reexport), names: reexport.names, kind: "reexport" });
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

/** Calls `onAccess` when one of the `fields` is first read or written, and makes them ordinary properties again. */
function guard(symbol: any, fields: string[], onAccess: () => void): void {
  const values = fields.map((field) => symbol[field]);
  const release = () => {
    const plain = { configurable: true, enumerable: true, writable: true };
    fields.forEach((field, at) => Object.defineProperty(symbol, field, { ...plain, value: values[at] }));
    onAccess();
    return symbol;
  };
  for (const field of fields) {
    const [get, set] = [() => release()[field], (value: unknown) => (release()[field] = value)];
    Object.defineProperty(symbol, field, { configurable: true, enumerable: true, get, set });
  }
}

/**
 * Guards the symbols that a bound file declares in `places`.
 *
 * @param onAccess Is called with each name that the compiler accesses, and whether that name was a stub.
 */
export function watch(
  { isModuleDeclaration, isModuleBlock, isVariableStatement, isExportDeclaration }: typeof ts,
  file: ts.SourceFile,
  places: Place[],
  onAccess: (name: string, wasStub: boolean) => void,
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
          // The stub has merged with another declaration, which the real re-export would not have done.
          if (place.kind === "reexport" && symbol.declarations.length > 1)
            place.names.forEach((name) => onAccess(name, true));
          if (place.kind !== "kept" || !watched.has(symbol)) watched.set(symbol, place);
        }
        found.add(place);
      } else if (isModuleDeclaration(statement) && statement.body && isModuleBlock(statement.body)) {
        visit(statement.body.statements);
      }
    }
  };
  visit(file.statements);
  if (found.size < places.length)
    throw new FullCheckNeeded(`the compiler and the outline disagree about ${file.fileName}`);
  for (const [symbol, { names, kind }] of watched) {
    guard(symbol, kind === "reexport" ? IDENTITY : CONTENT, () =>
      names.forEach((name) => onAccess(name, kind !== "kept")),
    );
  }
}
