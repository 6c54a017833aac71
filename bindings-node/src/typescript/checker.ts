// Type-checks and compiles a project that has no ts-node of its own.

import { existsSync } from "node:fs";
import path = require("node:path");
import type * as ts from "typescript";

import { attempt } from "../values/attempt";
import { Compiler } from "./compiler";
import { digest } from "./disk-cache";
import { invalidProject } from "./errors";
import { Host } from "./host";
import { isEsModule, type Project } from "./project";
import type { Observations, FileRecorder } from "./recorder";
import { SparseProgram } from "./sparse/program";
import { type Checked, type Checker, checkWithImports, eagerImports, type Toolchain, withInlineMap } from "./toolchain";

class BundledChecker implements Checker {
  whyFull?: string;
  readonly #host: Host;
  readonly #roots: Set<string>;
  /** Replaced by `#full` at the first type error, or when the sparse check can't decide. */
  #sparse?: SparseProgram;
  #full?: ts.Program;
  #linked?: ts.Program;

  /** @param predecessor An earlier checker, whose parsed files are reused if they haven't changed. */
  constructor(
    readonly compiler: Compiler,
    readonly recorder: FileRecorder,
    predecessor?: BundledChecker,
  ) {
    this.#roots = new Set(compiler.roots);
    this.#host = new Host(compiler, recorder, predecessor && predecessor.#host);
    const { ts, options, project, settings } = compiler;
    this.whyFull = SparseProgram.whyUnsupported(ts, options);
    if (this.whyFull) return;
    this.#sparse = new SparseProgram({
      ts,
      options,
      project,
      recorder,
      host: this.#host.forCompiler,
      stamp: settings.stamp,
    });
  }

  get #program(): ts.Program | undefined {
    return this.#full ?? this.#sparse?.program;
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
    const { compiler } = this;
    compiler.throwOnErrors([]);
    const known = this.#program?.getSourceFile(file);
    // The compiler emits nothing for a linked package's file unless it is a root.
    if (!known || this.#program?.isSourceFileFromExternalLibrary(known)) this.#roots.add(file);
    const passed = this.#sparse?.attempt([...this.#roots], (program) => this.#compile(file, program));
    if (passed) return passed;
    this.#sparse?.save();
    this.whyFull ??= this.#sparse?.reason ?? `${file} didn't pass the fast check`;
    const history = this.#sparse?.history ?? [];
    this.#sparse = undefined;
    if (this.#full?.getRootFileNames().length !== this.#roots.size) {
      this.#full = compiler.ts.createProgram([...this.#roots], compiler.options, this.#host.forCompiler, this.#full);
    }
    for (const earlier of history) earlier(this.#full);
    try {
      return this.#compile(file, this.#full);
    } catch (error) {
      const passed = attempt(() => this.#compileThroughLinks(file));
      if (!passed) throw error;
      this.whyFull = `${file} has type errors unless symbolic links are followed`;
      return passed;
    }
  }

  /**
   * Checks a rejected file again, this time following symbolic links as `tsc` does. Otherwise the compiler misses the
   * dependencies of a package in a pnpm tree. Such a program fails under the official launcher, so there is no official
   * output to match.
   */
  #compileThroughLinks(file: string): Checked | undefined {
    const { ts, options } = this.compiler;
    const realpath = (name: string) => this.recorder.query("realPath", name);
    const isLinked = ({ fileName }: ts.SourceFile) => realpath(fileName) !== path.resolve(fileName);
    if (!this.#full?.getSourceFiles().some(isLinked)) return undefined;
    if (this.#linked?.getRootFileNames().length !== this.#roots.size || !this.#linked.getSourceFile(file)) {
      const { forCompiler } = new Host(this.compiler, this.recorder);
      this.#linked = ts.createProgram([...this.#roots.add(file)], options, { ...forCompiler, realpath });
    }
    return this.#compile(file, this.#linked);
  }

  #compile(file: string, program: ts.Program): Checked {
    const { compiler } = this;
    const source = program.getSourceFile(file);
    compiler.throwOnErrors(program.getOptionsDiagnostics());
    if (!source) throw invalidProject(`TypeScript can't read ${file}`);
    compiler.throwOnErrors([...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]);

    const emitted = { code: "", map: "" };
    program.emit(source, (name, text) => (emitted[name.endsWith(".map") ? "map" : "code"] = text));
    const code = emitted.code
      ? withInlineMap(file, emitted.code, emitted.map)
      : compiler.transpile(file, source.text, this.#isModule(file));
    const imports = eagerImports(compiler.ts, source, emitted.code, compiler.options, this.#host.forCompiler);
    return { source: digest(source.text), code, imports };
  }

  #isModule(file: string): boolean {
    const { project, settings } = this.compiler;
    return project.isModule && settings.followsPackageType && isEsModule(file, project);
  }
}

export function bundledToolchain(project: Project, earlier?: Observations): Toolchain {
  const compiler = new Compiler(project, earlier);
  return Object.assign(compiler, {
    checker: (recorder: FileRecorder, predecessor?: BundledChecker) =>
      new BundledChecker(compiler, recorder, predecessor),
  });
}
