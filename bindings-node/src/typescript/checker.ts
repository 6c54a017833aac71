// Checks types, and emits with their help.

import { existsSync } from "node:fs";
import * as path from "node:path";
import type * as ts from "typescript";

import { RunError } from "../values/errors";
import { type Compiler, withInlineMap } from "./compiler";
import type { Witness } from "./facts";
import { isEsModule } from "./project";
import { digest } from "./store";

/** A file that has passed. */
export interface Checked {
  /** The digest of the text that was compiled. */
  source: string;
  code: string;
  /** The program's own files that loading it is sure to load. */
  imports: string[];
}

/** One view of the file system. When a file that it has read changes, another checker takes over. */
export class Checker {
  readonly #compiler: Compiler;
  readonly #host: ts.CompilerHost;
  readonly #roots: Set<string>;
  readonly #parsed = new Map<string, ts.SourceFile | undefined>();
  #program?: ts.Program;

  /** @param predecessor Spares the parsing of the files that haven't changed. */
  constructor(
    compiler: Compiler,
    readonly witness: Witness,
    predecessor?: Checker,
  ) {
    this.#compiler = compiler;
    this.#roots = new Set(compiler.roots);
    this.#host = this.#makeHost(predecessor && predecessor.#parsed);
  }

  /** Adds files that have run, whose global declarations hold for the rest. Gives those that are new. */
  include(files: Iterable<string>): string[] {
    const isNew = (file: string) => !this.#roots.has(file) && !this.#program?.getSourceFile(file) && existsSync(file);
    const added = [...files].filter(isNew);
    for (const file of added) this.#roots.add(file);
    return added;
  }

  /** Checks `file` and every file that loading it is sure to load, but for those that are `done`. */
  check(file: string, done: (file: string) => boolean): Map<string, Checked> {
    const checked = new Map<string, Checked>();
    const pending = [file];
    for (let next; (next = pending.pop());) {
      if (checked.has(next) || (next !== file && done(next))) continue;
      const result = this.#checkOne(next);
      checked.set(next, result);
      pending.push(...result.imports.toReversed());
    }
    return checked;
  }

  #checkOne(file: string): Checked {
    const compiler = this.#compiler;
    compiler.refuse([]);
    const known = this.#program?.getSourceFile(file);
    // The compiler emits nothing for a linked package's file unless it is a root.
    if (!known || this.#program?.isSourceFileFromExternalLibrary(known)) this.#roots.add(file);
    if (this.#program?.getRootFileNames().length !== this.#roots.size) {
      this.#program = compiler.ts.createProgram([...this.#roots], compiler.options, this.#host, this.#program);
    }
    const program = this.#program;
    const source = program.getSourceFile(file);
    compiler.refuse(program.getOptionsDiagnostics());
    if (!source) throw new RunError(`TypeScript can't read ${file}`);
    compiler.refuse([...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]);

    const emitted = { code: "", map: "" };
    program.emit(source, (name, text) => (emitted[name.endsWith(".map") ? "map" : "code"] = text));
    const code = emitted.code
      ? withInlineMap(file, emitted.code, emitted.map)
      : compiler.transpile(file, source.text, this.#isModule(file));
    return { source: digest(source.text), code, imports: this.#loadedBy(source, emitted.code) };
  }

  #isModule(file: string): boolean {
    const { project, settings } = this.#compiler;
    return project.isModule && settings.followsNode && isEsModule(file, project);
  }

  /** The program's own files that `source` imports at its top level, other than for types alone. */
  #loadedBy(source: ts.SourceFile, code: string): string[] {
    const { isImportDeclaration, isExportDeclaration, resolveModuleName } = this.#compiler.ts;
    return source.statements.flatMap((statement) => {
      const specifier = (isImportDeclaration(statement) || isExportDeclaration(statement)) && statement.moduleSpecifier;
      const name = specifier ? (specifier as ts.StringLiteral).text : "";
      if (!name.startsWith(".") || ![`"${name}"`, `'${name}'`].some((quoted) => code.includes(quoted))) return [];
      const target = resolveModuleName(name, source.fileName, this.#compiler.options, this.#host).resolvedModule;
      return target && /^\.[cm]?tsx?$/.test(target.extension) ? [path.resolve(target.resolvedFileName)] : [];
    });
  }

  /** A host that tells the witness everything that it is asked, and parses each file once. */
  #makeHost(earlier?: Map<string, ts.SourceFile | undefined>): ts.CompilerHost {
    const { ts, options, project } = this.#compiler;
    const { witness } = this;
    const host = ts.createCompilerHost(options);
    const isImplied = (file: string) =>
      Boolean(project.impliedManifest) && path.resolve(file) === project.impliedManifest;
    const parse: ts.CompilerHost["getSourceFile"] = (file, how) => {
      const text = witness.read(file);
      const old = earlier?.get(file);
      const format = typeof how === "object" ? how.impliedNodeFormat : undefined;
      if (old && old.text === text && old.impliedNodeFormat === format) return old;
      return text === undefined ? undefined : ts.createSourceFile(file, text, how);
    };
    return Object.assign(host, {
      jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
      getCurrentDirectory: () => project.folder,
      readFile: (file) => (isImplied(file) ? '{"type": "module"}' : witness.read(file)),
      fileExists: (file) => isImplied(file) || witness.ask("isFile", file),
      directoryExists: (folder) => witness.ask("isFolder", folder),
      realpath: (file) => witness.ask("realPath", file),
      getDirectories: (folder) => (witness.ask("names", folder) ? ts.sys.getDirectories(folder) : []),
      getSourceFile: (file, how) => {
        if (!this.#parsed.has(file)) this.#parsed.set(file, parse(file, how));
        return this.#parsed.get(file);
      },
    } satisfies Partial<ts.CompilerHost>);
  }
}
