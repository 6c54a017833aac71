// The compiler's view of the file system.

import path = require("node:path");
import type * as ts from "typescript";

import type { Compiler } from "./compiler";
import type { Witness } from "./facts";

export type ParseOptions = Parameters<ts.CompilerHost["getSourceFile"]>[1];

/** A host that tells the witness everything that it is asked, and parses each file once. */
export class Host {
  readonly forCompiler: ts.CompilerHost;
  readonly #ts: typeof ts;
  readonly #parsed = new Map<string, ts.SourceFile | undefined>();
  readonly #earlier?: Map<string, ts.SourceFile | undefined>;

  /** @param predecessor Spares the parsing of the files that haven't changed. */
  constructor(
    { ts, options, project }: Compiler,
    readonly witness: Witness,
    predecessor?: Host,
  ) {
    this.#ts = ts;
    this.#earlier = predecessor && predecessor.#parsed;
    const isImplied = (file: string) =>
      Boolean(project.impliedManifest) && path.resolve(file) === project.impliedManifest;
    this.forCompiler = Object.assign(ts.createCompilerHost(options), {
      jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
      getCurrentDirectory: () => project.folder,
      readFile: (file) => (isImplied(file) ? '{"type": "module"}' : witness.read(file)),
      fileExists: (file) => isImplied(file) || witness.ask("isFile", file),
      directoryExists: (folder) => witness.ask("isFolder", folder),
      // The bundled ts-node follows no links. That decides which copy of a package gives the types in a pnpm tree.
      realpath: undefined,
      getDirectories: (folder) => (witness.ask("names", folder) ? ts.sys.getDirectories(folder) : []),
      getSourceFile: (file, how) => {
        if (!this.#parsed.has(file)) this.#parsed.set(file, this.#parse(file, how));
        return this.#parsed.get(file);
      },
    } satisfies Partial<ts.CompilerHost>);
  }

  #parse(file: string, how: ParseOptions): ts.SourceFile | undefined {
    const text = this.witness.read(file);
    const old = this.#earlier?.get(file);
    const format = typeof how === "object" ? how.impliedNodeFormat : undefined;
    if (old && old.text === text && old.impliedNodeFormat === format) return old;
    return text === undefined ? undefined : this.#ts.createSourceFile(file, text, how);
  }
}
