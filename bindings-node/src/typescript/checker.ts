// Checks types and emits with their help, where the project has no ts-node of its own.

import { existsSync } from "node:fs";
import path = require("node:path");
import type * as ts from "typescript";

import { attempt } from "../run/cache-folder";
import { Compiler } from "./compiler";
import { invalidProject } from "./errors";
import type { Facts, Witness } from "./facts";
import { Host } from "./host";
import { sureImports } from "./imports";
import { isEsModule, type Project } from "./project";
import { SparseProgram } from "./sparse/program";
import { digest, type Store } from "./store";
import { type Checked, type Checker, checkWithImports, type Toolchain, withInlineMap } from "./toolchain";

class BundledChecker implements Checker {
  readonly #compiler: Compiler;
  readonly #host: Host;
  readonly #roots: Set<string>;
  /** Given up for `#whole` at the first error or doubt. */
  #sparse?: SparseProgram;
  #whole?: ts.Program;
  #linked?: ts.Program;

  /** @param predecessor Spares the parsing of the files that haven't changed. */
  constructor(
    compiler: Compiler,
    readonly witness: Witness,
    store: Store,
    predecessor?: BundledChecker,
  ) {
    this.#compiler = compiler;
    this.#roots = new Set(compiler.roots);
    this.#host = new Host(compiler, witness, predecessor && predecessor.#host);
    if (SparseProgram.suits(compiler)) this.#sparse = new SparseProgram(compiler, this.#host, store);
  }

  get #program(): ts.Program | undefined {
    return this.#whole ?? this.#sparse?.program;
  }

  include(files: Iterable<string>): string[] {
    const isNew = (file: string) => !this.#roots.has(file) && !this.#program?.getSourceFile(file) && existsSync(file);
    const added = [...files].filter(isNew);
    for (const file of added) this.#roots.add(file);
    return added;
  }

  check(file: string, done: (file: string) => boolean): Map<string, Checked> {
    const checked = checkWithImports(file, done, (one) => this.#checkOne(one));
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
    try {
      return this.#compile(file, this.#whole);
    } catch (error) {
      const passed = attempt(() => this.#compileThroughLinks(file));
      if (!passed) throw error;
      return passed;
    }
  }

  /**
   * Without following links, the compiler misses the dependencies of a package in a pnpm tree, and can reject a program
   * that `tsc` accepts. Such a program fails officially, so it has no text to match.
   */
  #compileThroughLinks(file: string): Checked | undefined {
    const { ts, options } = this.#compiler;
    const realpath = (name: string) => this.witness.ask("realPath", name);
    const isLinked = ({ fileName }: ts.SourceFile) => realpath(fileName) !== path.resolve(fileName);
    if (!this.#whole?.getSourceFiles().some(isLinked)) return undefined;
    if (this.#linked?.getRootFileNames().length !== this.#roots.size || !this.#linked.getSourceFile(file)) {
      const { forCompiler } = new Host(this.#compiler, this.witness);
      this.#linked = ts.createProgram([...this.#roots.add(file)], options, { ...forCompiler, realpath });
    }
    return this.#compile(file, this.#linked);
  }

  #compile(file: string, program: ts.Program): Checked {
    const compiler = this.#compiler;
    const source = program.getSourceFile(file);
    compiler.refuse(program.getOptionsDiagnostics());
    if (!source) throw invalidProject(`TypeScript can't read ${file}`);
    compiler.refuse([...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]);

    const emitted = { code: "", map: "" };
    program.emit(source, (name, text) => (emitted[name.endsWith(".map") ? "map" : "code"] = text));
    const code = emitted.code
      ? withInlineMap(file, emitted.code, emitted.map)
      : compiler.transpile(file, source.text, this.#isModule(file));
    const imports = sureImports(compiler.ts, source, emitted.code, compiler.options, this.#host.forCompiler);
    return { source: digest(source.text), code, imports };
  }

  #isModule(file: string): boolean {
    const { project, settings } = this.#compiler;
    return project.isModule && settings.followsNode && isEsModule(file, project);
  }
}

export function bundledToolchain(project: Project, store: Store, earlier?: Facts): Toolchain {
  const compiler = new Compiler(project, store, earlier);
  return Object.assign(compiler, {
    checker: (witness: Witness, predecessor?: BundledChecker) =>
      new BundledChecker(compiler, witness, store, predecessor),
  });
}
