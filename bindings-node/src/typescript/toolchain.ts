// What the loader and the cache need from a compiler, whichever one the project has, and the steps that all share.

import path = require("node:path");
import type * as ts from "typescript";

import type { FileRecorder } from "./recorder";

/** The project's settings that affect loading. They are cached, so that a cache hit needs no compiler. */
export interface Settings {
  checksTypes: boolean;
  allowJs: boolean;
  /** Whether package.json decides which kind of module a file is, as under `module: nodenext`. */
  followsPackageType: boolean;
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
  /** The program's files that this file always imports, and that are checked together with it. */
  imports: string[];
}

/** Checks types against one state of the file system. It is replaced when a file that it has read changes. */
export interface Checker {
  readonly recorder: FileRecorder;
  /** Why the full check runs instead of the sparse one, if it does. */
  readonly whyFull?: string;
  /** Adds files that have already run, whose global declarations apply to later files. Returns the new ones. */
  include(files: Iterable<string>): string[];
  /** Checks `file` and its `imports` recursively, skipping the files that are `done`. */
  check(file: string, done: (file: string) => boolean): Map<string, Checked>;
}

export interface Toolchain {
  readonly settings: Settings;
  /** Has recorded the files that the settings come from. */
  readonly recorder: FileRecorder;
  /**
   * Compiles one file without looking at any other.
   *
   * @param asModule Whether package.json makes it an ES module.
   */
  transpile(file: string, text: string, asModule: boolean): string;
  /** Compiles the JavaScript that another loader, such as tsx, made from `file`, as the official launcher does. */
  recompile?(file: string, code: string): string;
  /** @param predecessor An earlier checker, whose parsed files are reused if they haven't changed. */
  checker(recorder: FileRecorder, predecessor?: Checker): Checker;
}

/** The TypeScript files that `source` imports at its top level by a relative path, other than for types alone. */
export function eagerImports(
  compiler: typeof ts,
  source: ts.SourceFile,
  emitted: string,
  options: ts.CompilerOptions,
  host: ts.ModuleResolutionHost,
): string[] {
  const { isImportDeclaration, isExportDeclaration, resolveModuleName } = compiler;
  return source.statements.flatMap((statement) => {
    const specifier = (isImportDeclaration(statement) || isExportDeclaration(statement)) && statement.moduleSpecifier;
    const name = specifier ? (specifier as ts.StringLiteral).text : "";
    if (!name.startsWith(".") || ![`"${name}"`, `'${name}'`].some((quoted) => emitted.includes(quoted))) return [];
    const target = resolveModuleName(name, source.fileName, options, host).resolvedModule;
    // Node may load a .cts file itself, and it prefers JavaScript that lies beside the source.
    if (!target || !/^\.(m?ts|tsx)$/.test(target.extension)) return [];
    const file = path.resolve(target.resolvedFileName);
    return host.fileExists(file.replace(/tsx?$/, "js")) ? [] : [file];
  });
}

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

/** The options of `transpileModule`. It doesn't read package.json, so it takes the kind of module from the file name. */
export function transpileOptions(
  compiler: Record<"ModuleKind" | "ModuleResolutionKind", any>,
  options: object,
  file: string,
  asModule: boolean,
) {
  const fileName = asModule ? file.replace(/\.ts$/, ".mts") : file;
  const { Bundler, NodeJs } = compiler.ModuleResolutionKind;
  // No extension marks a JSX file as an ES module, so the options have to.
  const forJsx = { module: compiler.ModuleKind.ESNext, moduleResolution: Bundler ?? NodeJs };
  const compilerOptions = { ...options, ...(asModule && !fileName.endsWith(".mts") && forJsx) };
  return { fileName, compilerOptions, reportDiagnostics: true };
}
