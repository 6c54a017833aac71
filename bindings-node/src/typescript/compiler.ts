// Runs TypeScript up to version 6 the way that the official package's bundled ts-node runs it. The emitted text has to
// be identical, because serialized functions put it into the state.

import path = require("node:path");
import type * as ts from "typescript";

import { loadCompiler } from "./bytecode";
import { digest } from "./disk-cache";
import { compileError } from "./errors";
import {
  defaultOptions,
  DROPPED_OPTIONS,
  FILE_LIST_ERRORS,
  isEnabled,
  OUTPUT_OPTIONS,
  transpileOnly,
} from "./launcher";
import type { Project } from "./project";
import { FileRecorder, type Observations } from "./recorder";
import { type Settings, transpileOptions, withInlineMap } from "./toolchain";

export class Compiler {
  readonly ts: typeof ts;
  readonly options: ts.CompilerOptions;
  readonly settings: Settings;
  /** The files that are part of every check. */
  readonly roots: string[];
  readonly recorder: FileRecorder;
  readonly #ignored: number[];
  readonly #configErrors: ts.Diagnostic[];

  /** @param earlier The observations of an earlier run, which save hashing the unchanged files again. */
  constructor(
    readonly project: Project,
    earlier?: Observations,
  ) {
    this.recorder = new FileRecorder([], earlier);
    this.ts = loadCompiler(project.compiler, this.recorder);

    const { env } = project;
    const config = this.#readConfig(isEnabled(env.TS_NODE_FILES));
    this.options = config.options;
    this.#ignored = [...FILE_LIST_ERRORS, ...(env.TS_NODE_IGNORE_DIAGNOSTICS?.split(",") ?? [])].map(Number);
    this.#configErrors = config.errors;
    this.roots = isEnabled(env.TS_NODE_FILES) ? config.fileNames : [];
    // A new file in the project invalidates the cache only if the project's files are roots.
    if (isEnabled(env.TS_NODE_FILES)) this.recorder.listTrees(Object.keys(config.wildcardDirectories ?? {}));

    const { Node16, NodeNext } = this.ts.ModuleKind;
    const kind = this.options.module ?? 0;
    const errors = config.errors.map(({ code }) => code);
    const version = [this.recorder.digestOf(project.compiler), this.ts.version];
    this.settings = {
      checksTypes: isEnabled(env.TS_NODE_TYPE_CHECK) || transpileOnly(project, config.raw.compilerOptions) !== true,
      allowJs: this.options.allowJs === true,
      followsPackageType: kind >= Node16 && kind <= NodeNext,
      require: [],
      needsTsNodeHooks: false,
      isCacheable: true,
      stamp: digest(JSON.stringify([version, this.options, this.#ignored, errors])),
    };
  }

  transpile(file: string, text: string, asModule: boolean): string {
    const output = this.ts.transpileModule(text, transpileOptions(this.ts, this.options, file, asModule));
    for (const { file: source } of output.diagnostics ?? []) if (source) source.fileName = file;
    this.throwOnErrors(output.diagnostics ?? []);
    return withInlineMap(file, output.outputText, output.sourceMapText);
  }

  /** JavaScript has no types that could change the output, so no check is needed to get it. */
  recompile(file: string, code: string): string {
    const output = this.ts.transpileModule(code, { fileName: file, compilerOptions: this.options });
    return withInlineMap(file, output.outputText, output.sourceMapText);
  }

  /** Throws if the configuration has an error, or else if `diagnostics` has one. */
  throwOnErrors(diagnostics: readonly ts.Diagnostic[]): void {
    for (const group of [this.#configErrors, diagnostics]) {
      const errors = group.filter(({ code }) => !this.#ignored.includes(code));
      if (errors.length > 0) throw this.#failure(errors);
    }
  }

  #readConfig(listsFiles: boolean): ts.ParsedCommandLine {
    const { tsconfig, isModule } = this.project;
    const { readConfigFile, parseJsonConfigFileContent, sys } = this.ts;
    const { fileExists, readFile } = this.recorder;
    const { config = {}, error } = fileExists(tsconfig) ? readConfigFile(tsconfig, readFile) : {};
    if (error) throw this.#failure([error]);

    const compilerOptions = { ...defaultOptions(this.ts, isModule), ...config.compilerOptions, ...OUTPUT_OPTIONS };
    const host = { ...sys, fileExists, readFile, readDirectory: listsFiles ? sys.readDirectory : () => [] };
    const folder = path.dirname(tsconfig);
    const parsed = parseJsonConfigFileContent({ ...config, compilerOptions }, host, folder, undefined, tsconfig);
    for (const name of DROPPED_OPTIONS) delete parsed.options[name];
    return parsed;
  }

  #failure(errors: readonly ts.Diagnostic[]): Error {
    const host = { getCurrentDirectory: process.cwd, getCanonicalFileName: String, getNewLine: () => "\n" };
    return compileError(this.ts.formatDiagnostics(errors, host));
  }
}
