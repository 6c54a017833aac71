// Replaces declarations with empty stubs of the same name and kind, and notices when the compiler accesses a stub.

import type * as ts from "typescript";

import { FullCheckNeeded } from "./graph";
import type { Body, Outline, Reexport } from "./outline";

/** The position of a stub, or of a declaration that was kept, in the text that `applyStubs` returns. */
export interface Place {
  names: string[];
  start: number;
  end: number;
  kind: "kept" | "body" | "reexport";
  /** The places inside a declaration that was kept. */
  inner?: Place[];
  /** For a re-export, the offset of its statement in the real file. */
  offset?: number;
}

export interface Stubbed {
  text: string;
  places: Place[];
}

/** Decides which parts of one file stay. The others are replaced by stubs. */
export interface Selection {
  /** @param outer The outermost namespace or module that holds the declaration, if any. */
  keepsBody(name: string, outer?: string): boolean;
  keepsReexport(names: string[], offset: number): boolean;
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

/** The text of `source` without its comments, and with stubs for what `selection` doesn't keep. */
export function applyStubs(source: Buffer, { bodies, reexports, comments }: Outline, selection: Selection): Stubbed {
  let [text, done, comment] = ["", 0, 0];
  const copyUpTo = (offset: number) => {
    for (; comment < comments.length && comments[comment][0] < offset; comment++) {
      const [start, end] = comments[comment];
      if (start < done) continue;
      text += source.toString("utf8", done, start);
      done = end;
    }
    text += source.toString("utf8", done, offset);
    done = offset;
  };

  type Edit = { start: number; end: number; replacement?: string; inner?: Edit[] } & Partial<Omit<Place, "inner">>;
  const editOf = ([name, start, end, replacement, inner]: Body, outer?: string): Edit =>
    selection.keepsBody(name, outer)
      ? { start, end, names: [name], kind: "kept", inner: inner.map((one) => editOf(one, outer ?? name)) }
      : { start, end, names: [name], kind: "body", replacement };
  const apply = (edits: Edit[]): Place[] =>
    edits.flatMap(({ start, end, replacement, names = [], kind, inner = [], offset }) => {
      copyUpTo(start);
      const place = kind && { names, kind, start: text.length, offset, inner: inner.length ? apply(inner) : undefined };
      if (replacement === undefined) copyUpTo(end);
      else [text, done] = [text + replacement, end];
      return place ? [{ ...place, end: text.length }] : [];
    });

  const edits = bodies.map((body) => editOf(body));
  for (const reexport of reexports) {
    const [[start, end], ...cuts] = reexport.ranges;
    if (selection.keepsReexport(reexport.names, start)) continue;
    edits.push({ start, end, replacement: stub(reexport), names: reexport.names, kind: "reexport", offset: start });
    for (const [start, end] of cuts) edits.push({ start, end, replacement: "" });
  }
  const places = apply(edits.sort((one, other) => one.start - other.start));
  copyUpTo(source.length);
  return { text, places };
}

/** Whether a text with these `places` has everything that `selection` keeps. */
export function satisfies(places: Place[], selection: Selection, outer?: string): boolean {
  return places.every(({ kind, names, inner, offset }) => {
    if (kind === "kept") return !inner || satisfies(inner, selection, outer ?? names[0]);
    return kind === "body" ? !selection.keepsBody(names[0], outer) : !selection.keepsReexport(names, offset!);
  });
}

/** For each guarded symbol, the function that makes its fields ordinary properties again. */
const releases = new WeakMap<object, () => any>();

/** Makes a function that guards a symbol: it calls `onAccess` when one of the `fields` is first read or written. */
function guardOf(fields: string[]): (symbol: any, onAccess: () => void) => void {
  const accessors = fields.map((field) => ({
    configurable: true,
    enumerable: true,
    get(this: object) {
      return releases.get(this)!()[field];
    },
    set(this: object, value: unknown) {
      releases.get(this)!()[field] = value;
    },
  }));
  return (symbol, onAccess) => {
    const values = fields.map((field) => symbol[field]);
    releases.set(symbol, () => {
      const plain = { configurable: true, enumerable: true, writable: true };
      fields.forEach((field, at) => Object.defineProperty(symbol, field, { ...plain, value: values[at] }));
      onAccess();
      return symbol;
    });
    fields.forEach((field, at) => Object.defineProperty(symbol, field, accessors[at]));
  };
}

const [guardContent, guardIdentity] = [CONTENT, IDENTITY].map(guardOf);

/**
 * Guards the symbols that a bound file declares in `places`.
 *
 * @param onAccess Is called with each name that the compiler accesses, and whether that name was a stub.
 */
export function watch(
  { isModuleDeclaration, isModuleBlock, isVariableStatement, isExportDeclaration }: typeof ts,
  file: ts.SourceFile,
  places: Place[],
  onAccess: (name: string, wasStub: boolean, outer?: string) => void,
): void {
  const watched = new Map<any, [Place, outer?: string]>();
  const statementsIn = (node: ts.Node) =>
    isModuleDeclaration(node) && node.body && isModuleBlock(node.body) ? node.body.statements : [];

  const match = (block: readonly ts.Statement[], places: Place[], outer?: string) => {
    const found = new Set<Place>();
    let next = 0;
    const visit = (statement: ts.Statement) => {
      while (next < places.length && places[next].end < statement.pos + 1) next++;
      const place = places[next];
      if (!place || isExportDeclaration(statement)) return;
      if (statement.end <= place.start || place.end < statement.end) return statementsIn(statement).forEach(visit);
      const node: any = isVariableStatement(statement) ? statement.declarationList.declarations[0] : statement;
      for (const symbol of node.localSymbol ? [node.symbol, node.localSymbol] : [node.symbol]) {
        // The stub has merged with another declaration, which the real re-export would not have done.
        if (place.kind === "reexport" && symbol.declarations.length > 1)
          place.names.forEach((name) => onAccess(name, true));
        if (place.kind !== "kept" || !watched.has(symbol)) watched.set(symbol, [place, outer]);
      }
      found.add(place);
      if (place.inner) match(statementsIn(statement), place.inner, outer ?? place.names[0]);
    };
    block.forEach(visit);
    if (found.size < places.length)
      throw new FullCheckNeeded(`Ferrule and the compiler read ${file.fileName} differently`);
  };
  match(file.statements, places);

  for (const [symbol, [{ names, kind }, outer]] of watched) {
    const guard = kind === "reexport" ? guardIdentity : guardContent;
    guard(symbol, () => names.forEach((name) => onAccess(name, kind !== "kept", outer)));
  }
}
