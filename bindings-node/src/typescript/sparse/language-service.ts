// Answers the few calls that ts-node makes to TypeScript's language service, from a sparse program. ts-node still reads
// its own settings, chooses the roots, resolves the imports, judges the diagnostics and finishes the output.

import type * as ts from "typescript";

import { Host } from "../host";
import { FullCheckNeeded, type Setup } from "./graph";
import { SparseProgram } from "./program";

type Base = Omit<Setup, "host" | "options">;

/** The `CompilerHost` that the real language service would derive from `given`. */
function setupOf(base: Base, given: ts.LanguageServiceHost): Setup {
  const options = given.getCompilationSettings();
  const { getCurrentDirectory, getDirectories, directoryExists, fileExists, readFile, realpath, trace } = given;
  const { resolveModuleNames, resolveTypeReferenceDirectives } = given;
  const host = Object.assign(new Host({ ...base, options }, base.recorder).forCompiler, {
    ...{ getCurrentDirectory, getDirectories, directoryExists, fileExists, readFile, realpath, trace },
    ...{ resolveModuleNames, resolveTypeReferenceDirectives, jsDocParsingMode: given.jsDocParsingMode },
  });
  return { ...base, options, host };
}

interface Result extends Pick<ts.EmitOutput, "outputFiles" | "emitSkipped"> {
  semantic: readonly ts.Diagnostic[];
  syntactic: readonly ts.Diagnostic[];
}

function compile(program: ts.Program, file: string): Result {
  const source = program.getSourceFile(file);
  if (!source) throw new FullCheckNeeded(`${file} is not in ts-node's program`);
  const outputFiles: ts.OutputFile[] = [];
  const { emitSkipped } = program.emit(source, (name, text, writeByteOrderMark) =>
    outputFiles.push({ name, text, writeByteOrderMark }),
  );
  const semantic = program.getSemanticDiagnostics(source);
  return { outputFiles, emitSkipped, semantic, syntactic: program.getSyntacticDiagnostics(source) };
}

/** Once a call has thrown, the object must not be used again. */
export class SparseLanguageService {
  readonly sparse: SparseProgram;
  #roots?: string[];
  /** ts-node asks for a file's output first, and then for its diagnostics. */
  #last?: { file: string; result: Result };

  constructor(
    base: Base,
    readonly given: ts.LanguageServiceHost,
  ) {
    this.sparse = new SparseProgram(setupOf(base, given));
  }

  /** ts-node uses the program only for its debug log. */
  getProgram(): undefined {}

  getEmitOutput(file: string): Result {
    const roots = this.given.getScriptFileNames();
    // In these two cases, what ts-node's resolver answers depends on what it was asked before.
    if (roots.length !== (this.#roots ??= roots).length)
      throw new FullCheckNeeded(`ts-node is given ${file}, which the files before it don't import`);
    if (file.includes("/node_modules/"))
      throw new FullCheckNeeded(`ts-node compiles ${file}, which is in node_modules`);
    const result = this.sparse.attempt(roots, (program) => compile(program, file));
    if (!result) throw this.sparse.failure;
    this.#last = { file, result };
    return result;
  }

  getSemanticDiagnostics(file: string): readonly ts.Diagnostic[] {
    return this.#resultFor(file).semantic;
  }

  getSyntacticDiagnostics(file: string): readonly ts.Diagnostic[] {
    return this.#resultFor(file).syntactic;
  }

  #resultFor(file: string): Result {
    return this.#last?.file === file ? this.#last.result : this.getEmitOutput(file);
  }
}
