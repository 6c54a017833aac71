// Finds out which of a program's declaration files, and which parts of them, can wait until they are needed.

import type * as ts from "typescript";

import type { Compiler } from "../compiler";
import type { Host } from "../host";
import { fold, type Foldable } from "./folding";
import { type Graph, originalOf, type Resolver } from "./graph";
import { type Outline, outline } from "./outline";

export interface Survey {
  /** The files that aren't declarations. The survey holds whatever they say, as long as `shape` is the same. */
  sources: string[];
  /** Each isolated file, with those of its imports by which the compiler first comes to a file that isn't. */
  isolated: Record<string, string[]>;
  /** All other files, which every checker is given. */
  present: string[];
  shape: string;
  foldable: Record<string, Foldable>;
  /** The names that several of the present files declare, and the modules that they augment. */
  merged: string[];
}

const DECLARATIONS = /\.d\.[cm]?ts$/;
/** Nearly every check needs much of these. */
const LANGUAGE = /\/lib\.(es|decorators)[^/]*$/;
/** These are large, and name no other file. */
const BROWSER = /\/typescript\/lib\/lib\.(dom|webworker)[^/]*$/;

/** A module that only names others. */
export function skeleton(imports: string[]): string {
  return `${imports.map((name) => `import ${JSON.stringify(name)};`).join("")}export {};`;
}

/** Enough of a file to find others by. One that isn't isolated is held against its real text later, by the shape. */
function abridged(file: string, source: Buffer, { imports, bodies }: Outline): string {
  if (imports) return skeleton(imports);
  if (BROWSER.test(file))
    return (
      source
        .toString("utf8", 0, 2048)
        .match(/^\/\/\/.*\n/gm)
        ?.join("") ?? ""
    );
  return fold(source, { bodies, reexports: [] }, () => false).text;
}

/** Has the compiler walk the whole program, with a skeleton for each isolated file. */
export function survey(compiler: Compiler, host: Host, resolver: Resolver, roots: string[]): Survey {
  const outlines = new Map<string, Outline | undefined>();
  const entered: string[] = [];
  const graph = resolver.graph(roots, (file, how) => {
    entered.push(file);
    const bytes = DECLARATIONS.test(file) ? host.witness.readBytes(file) : undefined;
    const found = bytes && outline(bytes);
    outlines.set(file, found);
    if (!found || LANGUAGE.test(file)) return host.forCompiler.getSourceFile(file, how);
    return compiler.ts.createSourceFile(file, abridged(file, bytes, found), how);
  });
  compiler.refuse(graph.program.getOptionsDiagnostics());

  const files = graph.program.getSourceFiles();
  const copies = new Set(files.flatMap((file) => (originalOf(file) ? [file, originalOf(file)] : [])));
  const isIsolated = (file: ts.SourceFile) => Boolean(outlines.get(file.fileName)?.imports) && !copies.has(file);
  const isolated = new Set(files.filter(isIsolated).map(({ fileName }) => fileName));
  const needed = onTheWay(entered, files, (file) => !isolated.has(file));
  const safeReexports = reexportJudge(graph, outlines, isolated);

  const present = entered.filter((file) => !isolated.has(file));
  const declared = present.flatMap((file) => [...new Set(outlines.get(file)?.bodies.map(([name]) => name))]).sort();
  const augmented = files.flatMap((file: any) => file.moduleAugmentations.map(({ text }: ts.StringLiteral) => text));

  const result: Survey = {
    sources: files.filter((file) => !file.isDeclarationFile).map(({ fileName }) => fileName),
    isolated: {},
    present,
    foldable: {},
    merged: [...new Set([...augmented, ...declared.filter((name, at) => name === declared[at + 1])])],
    shape: graph.shape(files.filter((file) => !isIsolated(file))),
  };
  for (const file of isolated) {
    const edges = (needed.has(file) && graph.edges.get(file)) || [];
    result.isolated[file] = edges.filter(([, target]) => needed.has(target ?? "")).map(([specifier]) => specifier);
  }
  for (const file of files) {
    const bodies = (!copies.has(file) && !LANGUAGE.test(file.fileName) && outlines.get(file.fileName)?.bodies) || [];
    const reexports = isolated.has(file.fileName) ? safeReexports(file) : [];
    if (bodies.length + reexports.length > 0) result.foldable[file.fileName] = { bodies, reexports };
  }
  return result;
}

/**
 * The wanted files, and those that the compiler was inside when it first came to one. A walk of these alone comes to
 * them in the same order.
 *
 * @param entered The files in the order in which the compiler began them.
 * @param finished The same in the order in which it finished them, but that its own libraries come first.
 */
function onTheWay(entered: string[], finished: readonly ts.SourceFile[], isWanted: (file: string) => boolean) {
  const rank = new Map(finished.map(({ fileName }, at) => [fileName, at]));
  const needed = new Set<string>();
  const inside: string[] = [];
  for (const file of entered.filter((file) => rank.has(file))) {
    while (inside.length > 0 && rank.get(inside.at(-1)!)! < rank.get(file)!) inside.pop();
    inside.push(file);
    if (isWanted(file)) inside.forEach((one) => needed.add(one));
  }
  return needed;
}

/** Gives the re-exports of a file that are certain to be interfaces, or modules, however the compiler comes to them. */
function reexportJudge(graph: Graph, outlines: Map<string, Outline | undefined>, isolated: Set<string>) {
  const targets = new Map([...graph.edges].map(([file, edges]) => [file, new Map(edges)]));
  // An ambient module would take precedence over any other specifier's file.
  const targetOf = (file: string, specifier: string) =>
    (/^\.\.?(\/|$)/.test(specifier) && targets.get(file)?.get(specifier)) || "";

  // What the compiler makes of a circle of aliases depends on where it enters.
  const settled = new Map<string, boolean>();
  const isFreeOfCircles = (file: string): boolean => {
    if (!settled.has(file)) {
      settled.set(file, false);
      const forwards = outlines.get(file)?.forwards;
      settled.set(file, forwards?.every((specifier) => isFreeOfCircles(targetOf(file, specifier))) ?? false);
    }
    return settled.get(file)!;
  };

  return ({ fileName, impliedNodeFormat }: ts.SourceFile) =>
    outlines.get(fileName)!.reexports.flatMap((reexport) => {
      const from = targetOf(fileName, reexport.from);
      if (!isolated.has(from) || graph.program.getSourceFile(from)?.impliedNodeFormat !== impliedNodeFormat) return [];
      const { forwards, interfaces } = outlines.get(from)!;
      const isSafe = reexport.whole
        ? isFreeOfCircles(from)
        : forwards && reexport.names.every((name) => interfaces.includes(name));
      return isSafe ? [{ ...reexport, from }] : [];
    });
}
