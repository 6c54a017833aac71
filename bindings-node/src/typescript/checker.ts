// Checks types, and emits with their help.

import { existsSync } from "node:fs";
import path = require("node:path");
import type * as ts from "typescript";

import { RunError } from "../values/errors";
import { type Compiler, withInlineMap } from "./compiler";
import type { Witness } from "./facts";
import { Host } from "./host";
import { isEsModule } from "./project";
import { SparseProgram } from "./sparse/program";
import { digest, type Store } from "./store";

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
  readonly #host: Host;
  readonly #roots: Set<string>;
  /** Given up for `#whole` at the first error or doubt. */
  #sparse?: SparseProgram;
  #whole?: ts.Program;

  /** @param predecessor Spares the parsing of the files that haven't changed. */
  constructor(
    compiler: Compiler,
    readonly witness: Witness,
    store: Store,
    predecessor?: Checker,
  ) {
    this.#compiler = compiler;
    this.#roots = new Set(compiler.roots);
    this.#host = new Host(compiler, witness, predecessor && predecessor.#host);
    if (SparseProgram.suits(compiler)) this.#sparse = new SparseProgram(compiler, this.#host, store);
  }

  get #program(): ts.Program | undefined {
    return this.#whole ?? this.#sparse?.program;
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
    this.#sparse?.save();
    return checked;
  }

  #checkOne(file: string): Checked {
    const compiler = this.#compiler;
    compiler.refuse([]);
    const known = this.#program?.getSourceFile(file);
    // The compiler emits nothing for a linked package's file unless it is a root.
    if (!known || this.#program?.isSourceFileFromExternalLibrary(known)) this.#roots.add(file);
    const passed = this.#sparse?.attempt([...this.#roots], (program) => this.#compile(file, program));
    if (passed) return passed;
    this.#sparse?.save();
    const history = this.#sparse?.history ?? [];
    this.#sparse = undefined;
    if (this.#whole?.getRootFileNames().length !== this.#roots.size) {
      this.#whole = compiler.ts.createProgram([...this.#roots], compiler.options, this.#host.forCompiler, this.#whole);
    }
    for (const earlier of history) earlier(this.#whole);
    return this.#compile(file, this.#whole);
  }

  #compile(file: string, program: ts.Program): Checked {
    const compiler = this.#compiler;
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
      const target = resolveModuleName(
        name,
        source.fileName,
        this.#compiler.options,
        this.#host.forCompiler,
      ).resolvedModule;
      return target && /^\.[cm]?tsx?$/.test(target.extension) ? [path.resolve(target.resolvedFileName)] : [];
    });
  }
}
