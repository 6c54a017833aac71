// TypeScript up to version 6, run as the ts-node that is bundled with the official package runs it. The emitted text has
// to be the same, because serialized functions put it into the state.

import path = require("node:path");
import type * as ts from "typescript";

import { loadCompiler } from "./bytecode";
import { compileError } from "./errors";
import { type Facts, Witness } from "./facts";
import { defaultOptions, isYes, transpileOnly } from "./launcher";
import type { Project } from "./project";
import { digest, type Store } from "./store";
import { DROPPED_OPTIONS, FILE_LIST_ERRORS, OUTPUT_OPTIONS, type Settings, withInlineMap } from "./toolchain";

export class Compiler {
  readonly ts: typeof ts;
  readonly options: ts.CompilerOptions;
  readonly settings: Settings;
  /** The files that are part of every check. */
  readonly roots: string[];
  readonly #witness: Witness;
  readonly #ignored: number[];
  readonly #configErrors: ts.Diagnostic[];

  /** @param earlier What the settings of an earlier run rested on. */
  constructor(
    readonly project: Project,
    store: Store,
    earlier?: Facts,
  ) {
    this.#witness = new Witness([], earlier);
    this.ts = loadCompiler(project.compiler, this.#witness, store);

    const { env } = project;
    const config = this.#readConfig(isYes(env.TS_NODE_FILES));
    this.options = config.options;
    this.#ignored = [...FILE_LIST_ERRORS, ...(env.TS_NODE_IGNORE_DIAGNOSTICS?.split(",") ?? [])].map(Number);
    this.#configErrors = config.errors;
    this.roots = isYes(env.TS_NODE_FILES) ? config.fileNames : [];
    // The project's files count only if they are roots, so only then may a new one spoil the cache.
    if (isYes(env.TS_NODE_FILES)) this.#witness.listTrees(Object.keys(config.wildcardDirectories ?? {}));

    const { Node16, NodeNext } = this.ts.ModuleKind;
    const kind = this.options.module ?? 0;
    const errors = config.errors.map(({ code }) => code);
    const version = [this.#witness.digestOf(project.compiler), this.ts.version];
    this.settings = {
      checksTypes: isYes(env.TS_NODE_TYPE_CHECK) || transpileOnly(project, config.raw.compilerOptions) !== true,
      allowJs: this.options.allowJs === true,
      followsNode: kind >= Node16 && kind <= NodeNext,
      require: [],
      needsTsNodeHooks: false,
      isCacheable: true,
      stamp: digest(JSON.stringify([version, this.options, this.#ignored, errors])),
    };
  }

  get facts(): Facts | undefined {
    return this.#witness.isConsistent ? this.#witness.facts : undefined;
  }

  transpile(file: string, text: string, asModule: boolean): string {
    const { ModuleKind, ModuleResolutionKind, transpileModule } = this.ts;
    const compilerOptions = { ...this.options };
    const fileName = asModule ? file.replace(/\.ts$/, ".mts") : file;
    // JSX has no extension that says so.
    if (asModule && !fileName.endsWith(".mts")) {
      compilerOptions.module = ModuleKind.ESNext;
      compilerOptions.moduleResolution = ModuleResolutionKind.Bundler ?? ModuleResolutionKind.NodeJs;
    }
    const output = transpileModule(text, { fileName, compilerOptions, reportDiagnostics: true });
    for (const { file: source } of output.diagnostics ?? []) if (source) source.fileName = file;
    this.refuse(output.diagnostics ?? []);
    return withInlineMap(file, output.outputText, output.sourceMapText);
  }

  /** JavaScript has no types that could change the output, so no check is needed to get it. */
  recompile(file: string, code: string): string {
    const output = this.ts.transpileModule(code, { fileName: file, compilerOptions: this.options });
    return withInlineMap(file, output.outputText, output.sourceMapText);
  }

  /** Throws if the configuration has an error, or else if `diagnostics` has one. */
  refuse(diagnostics: readonly ts.Diagnostic[]): void {
    for (const group of [this.#configErrors, diagnostics]) {
      const errors = group.filter(({ code }) => !this.#ignored.includes(code));
      if (errors.length > 0) throw this.#failure(errors);
    }
  }

  #readConfig(listsFiles: boolean): ts.ParsedCommandLine {
    const { tsconfig, isModule } = this.project;
    const { readConfigFile, parseJsonConfigFileContent, sys } = this.ts;
    const fileExists = (file: string) => this.#witness.ask("isFile", file);
    const readFile = (file: string) => this.#witness.read(file);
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
