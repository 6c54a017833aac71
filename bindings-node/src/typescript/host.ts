// The `CompilerHost` through which TypeScript reads files.

import path = require("node:path");
import type * as ts from "typescript";

import type { Compiler } from "./compiler";
import type { FileRecorder } from "./recorder";

export type ParseOptions = Parameters<ts.CompilerHost["getSourceFile"]>[1];

/** Sends every file system access through the recorder, and parses each file once. */
export class Host {
  readonly forCompiler: ts.CompilerHost;
  readonly #ts: typeof ts;
  readonly #parsed = new Map<string, ts.SourceFile | undefined>();
  readonly #earlier?: Map<string, ts.SourceFile | undefined>;

  /** @param predecessor An earlier host, whose parsed files are reused if they haven't changed. */
  constructor(
    { ts, options, project }: Pick<Compiler, "ts" | "options" | "project">,
    readonly recorder: FileRecorder,
    predecessor?: Host,
  ) {
    this.#ts = ts;
    this.#earlier = predecessor && predecessor.#parsed;
    const isImplied = (file: string) =>
      Boolean(project.impliedManifest) && path.resolve(file) === project.impliedManifest;
    this.forCompiler = Object.assign(ts.createCompilerHost(options), {
      jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
      getCurrentDirectory: () => project.folder,
      readFile: (file) => (isImplied(file) ? '{"type": "module"}' : recorder.readFile(file)),
      fileExists: (file) => isImplied(file) || recorder.fileExists(file),
      directoryExists: (folder) => recorder.query("isFolder", folder),
      // The bundled ts-node follows no symbolic links, which decides whose types are used in a pnpm tree.
      realpath: undefined,
      getDirectories: (folder) => (recorder.query("names", folder) ? ts.sys.getDirectories(folder) : []),
      getSourceFile: (file, how) => {
        if (!this.#parsed.has(file)) this.#parsed.set(file, this.#parse(file, how));
        return this.#parsed.get(file);
      },
    } satisfies Partial<ts.CompilerHost>);
  }

  #parse(file: string, how: ParseOptions): ts.SourceFile | undefined {
    const text = this.recorder.readFile(file);
    const old = this.#earlier?.get(file);
    const format = typeof how === "object" ? how.impliedNodeFormat : undefined;
    if (old && old.text === text && old.impliedNodeFormat === format) return old;
    return text === undefined ? undefined : this.#ts.createSourceFile(file, text, how);
  }
}
