// Builds a program's import graph with the compiler's own module resolution.

import type * as ts from "typescript";

import { digest } from "../disk-cache";
import type { Project } from "../project";
import type { FileRecorder } from "../recorder";

/**
 * Thrown when the sparse check can't be sure of its result, so that the full check has to run. `ferrule doctor` prints
 * the message after "because".
 */
export class FullCheckNeeded extends Error {}

/** What the full check would be made from. */
export interface Setup {
  ts: typeof ts;
  options: ts.CompilerOptions;
  /** It reads through `recorder`. If it has `resolveModuleNames`, that replaces the compiler's own resolution. */
  host: ts.CompilerHost;
  recorder: FileRecorder;
  project: Project;
  /** A digest of the compiler and its options. */
  stamp: string;
}

/** Resolves modules as the full check does, with one cache for all programs. */
export class Resolver {
  readonly #cache: ts.ModuleResolutionCache;

  constructor(readonly setup: Setup) {
    const { ts, options, host } = setup;
    this.#cache = ts.createModuleResolutionCache(host.getCurrentDirectory(), host.getCanonicalFileName, options);
  }

  /** Resolves imports of `file`. Each has the mode of resolution at the same index of `modes`. */
  resolve(
    names: string[],
    modes: ts.ResolutionMode[],
    file: ts.SourceFile,
  ): ts.ResolvedModuleWithFailedLookupLocations[] {
    const { ts, options, host } = this.setup;
    const custom = host.resolveModuleNames?.(names, file.fileName, undefined, undefined, options, file);
    return names.map((name, at) =>
      custom
        ? { resolvedModule: custom[at] as ts.ResolvedModuleFull | undefined }
        : ts.resolveModuleName(name, file.fileName, options, host, this.#cache, undefined, modes[at]),
    );
  }

  /** The program of `roots`, whose files come from `getSourceFile`. */
  graph(roots: string[], getSourceFile: ts.CompilerHost["getSourceFile"]): Graph {
    const { ts, options, host } = this.setup;
    const edges = new Map<string, Edge[]>();
    const program = ts.createProgram(roots, options, {
      ...host,
      getSourceFile,
      getModuleResolutionCache: () => this.#cache,
      resolveModuleNameLiterals: (literals, _from, _reference, _options, file) => {
        const names = literals.map(({ text }) => text);
        const modes = literals.map((literal) => ts.getModeForUsageLocation(file, literal, options));
        const results = this.resolve(names, modes, file);
        edges.set(
          file.fileName,
          names.map((name, at) => [name, results[at].resolvedModule?.resolvedFileName]),
        );
        return results;
      },
    });
    // Such as names that differ only in case, which the compiler may report at either import.
    const [error] = (program as any).getFileProcessingDiagnostics() ?? [];
    if (error) {
      const text = error.diagnostic?.message?.replace(/{(\d+)}/g, (_: string, at: number) => error.args?.[at]);
      throw new FullCheckNeeded(`the compiler has an error in its list of files${text ? `: ${text}` : ""}`);
    }
    return new Graph(program, edges);
  }

  /** Loads one file without its imports, so that the compiler sets it up as it does any file of a program. */
  setUp(file: string, getSourceFile: ts.CompilerHost["getSourceFile"]): void {
    const { ts, options, host } = this.setup;
    ts.createProgram(
      [file],
      { ...options, noResolve: true, noLib: true, types: [] },
      {
        ...host,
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

  /** A digest of the order of `files`, of how they came into the program, of what they bring into it, and of the options' errors. */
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
    const errors = this.program.getOptionsDiagnostics().map(({ code }) => code);
    return digest(JSON.stringify([files.map(describe), errors]));
  }
}

/** For a second copy of a package's file, the copy that the compiler uses in its place. */
export function originalOf(file: ts.SourceFile): ts.SourceFile | undefined {
  return (file as any).redirectInfo?.redirectTarget;
}
