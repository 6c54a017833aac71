// What the loader and the cache need from a compiler, whichever one the project has.

import type { Facts, Witness } from "./facts";

/** What the project's configuration says about loading, which is needed even when the compiler isn't. */
export interface Settings {
  checksTypes: boolean;
  allowJs: boolean;
  /** Whether package.json decides which kind of module a file is, as under `module: nodenext`. */
  followsNode: boolean;
  /** Modules to load first. */
  require: string[];
  /** Whether ts-node has options that change how `require` finds and loads files, so that its own hooks are needed. */
  needsTsNodeHooks: boolean;
  /** False if the output depends on something that the cache can't watch, such as swc. */
  isCacheable: boolean;
  /** A digest of the compiler and its options. */
  stamp: string;
}

/** A file that has passed the type check. */
export interface Checked {
  /** The digest of the text that was compiled. */
  source: string;
  code: string;
  /** The program's own files that are checked along with it. */
  imports: string[];
}

/** Checks types against one view of the file system. When a file that it has read changes, another takes over. */
export interface Checker {
  readonly witness: Witness;
  /** Adds files that have run, whose global declarations hold for the rest. Gives those that are new. */
  include(files: Iterable<string>): string[];
  /** Checks `file` and its `imports`, recursively, but for those that are `done`. */
  check(file: string, done: (file: string) => boolean): Map<string, Checked>;
}

export interface Toolchain {
  readonly settings: Settings;
  /** What the settings rest on, unless a file changed while they were read. */
  readonly facts: Facts | undefined;
  /**
   * Compiles one file without looking at any other.
   *
   * @param asModule Whether package.json makes it an ES module.
   */
  transpile(file: string, text: string, asModule: boolean): string;
  /** What the official launcher makes of the JavaScript that another loader, such as tsx, has made of `file`. */
  recompile?(file: string, code: string): string;
  /** @param predecessor Spares the parsing of the files that haven't changed. */
  checker(witness: Witness, predecessor?: Checker): Checker;
}

/** Complaints about the project's list of files, which plays no part in a run. */
export const FILE_LIST_ERRORS = [6059, 18002, 18003];

/** Whatever the project says about output files, one file's code and source map are wanted. */
export const OUTPUT_OPTIONS = {
  sourceMap: true,
  inlineSourceMap: false,
  inlineSources: true,
  declaration: false,
  noEmit: false,
  noEmitOnError: false,
  outDir: ".ferrule",
};

export const DROPPED_OPTIONS = [
  "out",
  "outFile",
  "composite",
  "declarationDir",
  "declarationMap",
  "emitDeclarationOnly",
  "incremental",
  "tsBuildInfoFile",
  "sourceRoot",
  "mapRoot",
];

/** Checks `file` and what it imports, in the order in which Node would load them. */
export function checkWithImports(
  file: string,
  done: (file: string) => boolean,
  checkOne: (file: string) => Checked,
): Map<string, Checked> {
  const checked = new Map<string, Checked>();
  const pending = [file];
  for (let next; (next = pending.pop());) {
    if (checked.has(next) || (next !== file && done(next))) continue;
    const result = checkOne(next);
    checked.set(next, result);
    pending.push(...result.imports.toReversed());
  }
  return checked;
}

/** Replaces the compiler's link to a map file, which is never written, with the map itself. */
export function withInlineMap(file: string, code: string, sourceMap: string | undefined): string {
  const link = code.lastIndexOf("//# sourceMappingURL=");
  if (!sourceMap || link < 0) return code;
  const map = Buffer.from(JSON.stringify({ ...JSON.parse(sourceMap), file, sources: [file] }));
  return `${code.slice(0, link)}//# sourceMappingURL=data:application/json;base64,${map.toString("base64")}`;
}
