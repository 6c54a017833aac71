// Builds a program's import graph with the compiler's own module resolution.

import type * as ts from "typescript";

import type { Compiler } from "../compiler";
import { digest } from "../disk-cache";

/** Thrown when the sparse check can't be sure of its result, so that the full check has to run. */
export class FullCheckNeeded extends Error {}

/** Resolves modules as the compiler does by default, with one cache for all programs. */
export class Resolver {
  readonly #cache: ts.ModuleResolutionCache;

  constructor(
    readonly compiler: Compiler,
    readonly host: ts.CompilerHost,
  ) {
    const { ts, options, project } = compiler;
    this.#cache = ts.createModuleResolutionCache(project.folder, host.getCanonicalFileName, options);
  }

  resolve(name: string, from: string, mode: ts.ResolutionMode): ts.ResolvedModuleWithFailedLookupLocations {
    const { ts, options } = this.compiler;
    return ts.resolveModuleName(name, from, options, this.host, this.#cache, undefined, mode);
  }

  /** The program of `roots`, whose files come from `getSourceFile`. */
  graph(roots: string[], getSourceFile: ts.CompilerHost["getSourceFile"]): Graph {
    const { ts, options } = this.compiler;
    const edges = new Map<string, Edge[]>();
    const program = ts.createProgram(roots, options, {
      ...this.host,
      getSourceFile,
      getModuleResolutionCache: () => this.#cache,
      resolveModuleNameLiterals: (literals, from, _reference, _options, file) => {
        const modeOf = (literal: ts.StringLiteralLike) => ts.getModeForUsageLocation(file, literal, options);
        const results = literals.map((literal) => this.resolve(literal.text, from, modeOf(literal)));
        const edge = ({ text }: ts.StringLiteralLike, at: number): Edge => [
          text,
          results[at].resolvedModule?.resolvedFileName,
        ];
        edges.set(file.fileName, literals.map(edge));
        return results;
      },
    });
    // Such as names that differ only in case, which the compiler may report at either import.
    if ((program as any).getFileProcessingDiagnostics()?.length)
      throw new FullCheckNeeded("the list of files has an error");
    return new Graph(program, edges);
  }

  /** Loads one file without its imports, so that the compiler sets it up as it does any file of a program. */
  setUp(file: string, getSourceFile: ts.CompilerHost["getSourceFile"]): void {
    const { ts, options } = this.compiler;
    ts.createProgram(
      [file],
      { ...options, noResolve: true, noLib: true, types: [] },
      {
        ...this.host,
        getSourceFile,
        getModuleResolutionCache: () => this.#cache,
        resolveModuleNameLiterals: (literals) => literals.map(() => ({ resolvedModule: undefined })),
      },
    );
  }
}

type Edge = [specifier: string, file: string | undefined];

export class Graph {
  constructor(
    readonly program: ts.Program,
    /** The imports of each file. */
    readonly edges: Map<string, Edge[]>,
  ) {}

  /** A digest of the order of `files`, of how they came into the program, and of what they bring into it. */
  shape(files: readonly ts.SourceFile[]): string {
    const describe = (file: ts.SourceFile) => [
      file.fileName,
      this.program.isSourceFileFromExternalLibrary(file),
      originalOf(file)?.fileName,
      this.edges.get(file.fileName),
      // An augmentation names a module without bringing it in.
      (file as any).imports.length,
      file.hasNoDefaultLib,
      [file.referencedFiles, file.typeReferenceDirectives, file.libReferenceDirectives].map((references) =>
        references.map(({ fileName, resolutionMode }) => [fileName, resolutionMode]),
      ),
    ];
    return digest(JSON.stringify(files.map(describe)));
  }
}

/** For a second copy of a package's file, the copy that the compiler uses in its place. */
export function originalOf(file: ts.SourceFile): ts.SourceFile | undefined {
  return (file as any).redirectInfo?.redirectTarget;
}
