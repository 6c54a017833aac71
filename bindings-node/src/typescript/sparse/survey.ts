// Surveys a program's declaration files, to find the files and declarations that can be loaded on demand.

import type * as ts from "typescript";

import { type Graph, originalOf, type Resolver } from "./graph";
import { DECLARATIONS, type Outline, outline } from "./outline";
import { applyStubs } from "./stubs";

export interface Survey {
  /** The files that aren't declaration files. Editing them keeps the survey valid as long as `shape` stays the same. */
  sources: string[];
  /** Each isolated file (see `Outline`), with the imports through which the compiler first reaches a `present` file. */
  isolated: Record<string, string[]>;
  /** For an isolated file in a second copy of a package, the file that the compiler uses in its place. */
  originals: Record<string, string>;
  /** All other files, which every checker is given. */
  present: string[];
  shape: string;
  /** The re-exports that stubs may replace: by file and by offset, the file that each is from. */
  reexports: Record<string, Record<number, string>>;
  /** The names that several of the present files declare, and the modules that they augment. */
  merged: string[];
}

/** TypeScript's browser libraries, which are large and import nothing. */
const BROWSER = /\/typescript\/lib\/lib\.(dom|webworker)[^/]*$/;

/** The text of a module that has nothing but `imports`. */
export function importsOnly(imports: string[]): string {
  return `${imports.map((name) => `import ${JSON.stringify(name)};`).join("")}export {};`;
}

/** As much of a file as is needed to follow its imports. `shape` later verifies this for a file that isn't isolated. */
function abridged(file: string, source: Buffer, found: Outline): string {
  if (found.imports) return importsOnly(found.imports);
  if (BROWSER.test(file))
    return (
      source
        .toString("utf8", 0, 2048)
        .match(/^\/\/\/.*\n/gm)
        ?.join("") ?? ""
    );
  return applyStubs(source, found, { keepsBody: () => false, keepsReexport: () => true }).text;
}

/** Has the compiler follow all of the program's imports, with an imports-only text for each isolated file. */
export function survey(resolver: Resolver, roots: string[]): Survey {
  const { ts, host, recorder } = resolver.setup;
  const outlines = new Map<string, Outline | undefined>();
  const entered: string[] = [];
  const graph = resolver.graph(roots, (file, how) => {
    entered.push(file);
    const bytes = DECLARATIONS.test(file) ? recorder.readBytes(file) : undefined;
    const found = bytes && outline(bytes, false);
    outlines.set(file, found);
    return !found ? host.getSourceFile(file, how) : ts.createSourceFile(file, abridged(file, bytes, found), how);
  });

  const files = graph.program.getSourceFiles();
  const isIsolated = (file: ts.SourceFile) => Boolean(outlines.get((originalOf(file) ?? file).fileName)?.imports);
  const isolated = new Set(files.filter(isIsolated).map(({ fileName }) => fileName));
  const needed = withImporters(entered, files, (file) => !isolated.has(file));
  const safeReexports = safeReexportFinder(graph, outlines, isolated);

  const present = entered.filter((file) => !isolated.has(file));
  const declared = present.flatMap((file) => [...new Set(outlines.get(file)?.bodies.map(([name]) => name))]).sort();
  const augmented = files.flatMap((file: any) => file.moduleAugmentations.map(({ text }: ts.StringLiteral) => text));

  const result: Survey = {
    sources: files.filter((file) => !file.isDeclarationFile).map(({ fileName }) => fileName),
    isolated: {},
    originals: {},
    present,
    reexports: {},
    merged: [...new Set([...augmented, ...declared.filter((name, at) => name === declared[at + 1])])],
    shape: graph.shape(files.filter((file) => !isIsolated(file))),
  };
  for (const file of isolated) {
    const edges = (needed.has(file) && graph.edges.get(file)) || [];
    result.isolated[file] = edges.filter(([, target]) => needed.has(target ?? "")).map(([specifier]) => specifier);
  }
  for (const file of files.filter(isIsolated)) {
    const original = originalOf(file);
    const reexports = original ? [] : safeReexports(file);
    if (original) result.originals[file.fileName] = original.fileName;
    if (reexports.length > 0) result.reexports[file.fileName] = Object.fromEntries(reexports);
  }
  return result;
}

/**
 * The wanted files, and the chain of imports through which the compiler first reached each. Following only these
 * imports reaches the wanted files in the same order.
 *
 * @param entered The files in the order in which the compiler began them.
 * @param finished The files in the order in which the compiler finished them, except that its libraries come first.
 */
function withImporters(entered: string[], finished: readonly ts.SourceFile[], isWanted: (file: string) => boolean) {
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

/** Makes a function that lists a file's re-exports that are certainly interfaces or modules, in any order of access. */
function safeReexportFinder(graph: Graph, outlines: Map<string, Outline | undefined>, isolated: Set<string>) {
  const targets = new Map([...graph.edges].map(([file, edges]) => [file, new Map(edges)]));
  // An ambient module would take precedence over any other specifier's file.
  const targetOf = (file: string, specifier: string) => {
    const name = /^\.\.?(\/|$)/.test(specifier) && targets.get(file)?.get(specifier);
    const target = name ? graph.program.getSourceFile(name) : undefined;
    return target ? (originalOf(target) ?? target).fileName : "";
  };

  // How the compiler resolves a cycle of re-exports depends on where it enters the cycle.
  const settled = new Map<string, boolean>();
  const isFreeOfCycles = (file: string): boolean => {
    if (!settled.has(file)) {
      settled.set(file, false);
      const forwards = outlines.get(file)?.forwards;
      settled.set(file, forwards?.every((specifier) => isFreeOfCycles(targetOf(file, specifier))) ?? false);
    }
    return settled.get(file)!;
  };

  return ({ fileName, impliedNodeFormat }: ts.SourceFile) =>
    outlines.get(fileName)!.reexports.flatMap((reexport) => {
      const from = targetOf(fileName, reexport.from);
      if (!isolated.has(from) || graph.program.getSourceFile(from)?.impliedNodeFormat !== impliedNodeFormat) return [];
      const { forwards, interfaces } = outlines.get(from)!;
      const isSafe = reexport.whole
        ? isFreeOfCycles(from)
        : forwards && reexport.names.every((name) => interfaces.includes(name));
      return isSafe ? [[reexport.ranges[0][0], from] as const] : [];
    });
}
