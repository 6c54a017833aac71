// The compiler and options that the official launcher would use. The emitted text has to be the same, because
// serialized functions put it into the state.

import path = require("node:path");
import type * as ts from "typescript";

import { RunError } from "../values/errors";
import { requireWithBytecode } from "./bytecode";
import { type Facts, Witness } from "./facts";
import type { Project } from "./project";
import { digest, type Store } from "./store";

/** Complaints about the project's list of files, which plays no part in a run. */
const IRRELEVANT = [6059, 18002, 18003];

/** Whatever the project says about output files, one file's code and source map are wanted. */
const OUTPUT_OPTIONS = {
  sourceMap: true,
  inlineSourceMap: false,
  inlineSources: true,
  declaration: false,
  noEmit: false,
  noEmitOnError: false,
  outDir: ".ferrule",
};
const DROPPED_OPTIONS = [
  "out",
  "outFile",
  "composite",
  "declarationDir",
  "declarationMap",
  "emitDeclarationOnly",
  "incremental",
  "tsBuildInfoFile",
  "sourceRoot",
  "mapRoot",
];

/** What the project's configuration says about loading, which is needed even when the compiler isn't. */
export interface Settings {
  checksTypes: boolean;
  allowJs: boolean;
  /** Whether package.json decides which kind of module a file is, as under `module: nodenext`. */
  followsNode: boolean;
  /** Modules to load first. */
  require: string[];
  /** A digest of the compiler and its options. */
  stamp: string;
}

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
    const text = this.#witness.readBytes(project.compiler);
    const version = this.#witness.digestOf(project.compiler);
    if (!text || !version) throw new RunError(`The TypeScript compiler at ${project.compiler} can't be read`);
    this.ts = requireWithBytecode(project.compiler, text, version, store);

    const { config, tsNode } = this.#readConfig(project);
    const { env } = project;
    const ignored = tsNode.ignoreDiagnostics ?? env.TS_NODE_IGNORE_DIAGNOSTICS?.split(",") ?? [];
    this.options = config.options;
    this.#ignored = [...IRRELEVANT, ...ignored].map(Number);
    this.#configErrors = config.errors;
    this.roots = (tsNode.files ?? isYes(env.TS_NODE_FILES)) ? config.fileNames : [];
    // The project's files count only if they are roots, so only then may a new one spoil the cache.
    if (this.roots.length > 0) Object.keys(config.wildcardDirectories ?? {}).forEach((one) => this.#noteTree(one));

    const { Node16, NodeNext } = this.ts.ModuleKind;
    const kind = this.options.module ?? 0;
    const errors = config.errors.map(({ code }) => code);
    this.settings = {
      checksTypes: env.PULUMI_NODEJS_TRANSPILE_ONLY
        ? env.PULUMI_NODEJS_TRANSPILE_ONLY !== "true"
        : !(config.raw.compilerOptions.noCheck ?? tsNode.transpileOnly ?? isYes(env.TS_NODE_TRANSPILE_ONLY)),
      allowJs: this.options.allowJs === true,
      followsNode: kind >= Node16 && kind <= NodeNext,
      require: tsNode.require ?? [],
      stamp: digest(JSON.stringify([version, this.options, this.#ignored, errors])),
    };
  }

  /** What the settings rest on, unless a file changed while they were read. */
  get facts(): Facts | undefined {
    return this.#witness.isConsistent ? this.#witness.facts : undefined;
  }

  /**
   * Compiles one file without looking at any other.
   *
   * @param asModule Whether package.json makes it an ES module, which the compiler can't see from here.
   */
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

  /** Throws if the configuration has an error, or else if `diagnostics` has one. */
  refuse(diagnostics: readonly ts.Diagnostic[]): void {
    for (const group of [this.#configErrors, diagnostics]) {
      const errors = group.filter(({ code }) => !this.#ignored.includes(code));
      if (errors.length > 0) throw this.#failure(errors);
    }
  }

  #noteTree(folder: string): void {
    this.#witness.ask("names", folder);
    for (const name of this.ts.sys.getDirectories(folder)) {
      if (name !== "node_modules" && !name.startsWith(".")) this.#noteTree(path.join(folder, name));
    }
  }

  #readConfig({ tsconfig, isModule, hasTsNode, env }: Project): { config: ts.ParsedCommandLine; tsNode: any } {
    const { readConfigFile, parseJsonConfigFileContent, sys, ModuleKind } = this.ts;
    const fileExists = (file: string) => this.#witness.ask("isFile", file);
    const readFile = (file: string) => this.#witness.read(file);
    const { config = {}, error } = fileExists(tsconfig) ? readConfigFile(tsconfig, readFile) : {};
    if (error) throw this.#failure([error]);

    const tsNode = (hasTsNode && config["ts-node"]) || {};
    const modern = "NodeNext" in ModuleKind;
    const compilerOptions = {
      ...(hasTsNode && JSON.parse(env.TS_NODE_COMPILER_OPTIONS ?? "{}")),
      ...tsNode.compilerOptions,
      target: isModule ? "ES2022" : "ES2020",
      module: modern ? "nodenext" : "commonjs",
      moduleResolution: modern ? "nodenext" : "node",
      ...config.compilerOptions,
      ...OUTPUT_OPTIONS,
    };
    const listsFiles = tsNode.files ?? isYes(env.TS_NODE_FILES);
    const host = { ...sys, fileExists, readFile, readDirectory: listsFiles ? sys.readDirectory : () => [] };
    const folder = path.dirname(tsconfig);
    const parsed = parseJsonConfigFileContent({ ...config, compilerOptions }, host, folder, undefined, tsconfig);
    for (const name of DROPPED_OPTIONS) delete parsed.options[name];
    return { config: parsed, tsNode };
  }

  #failure(errors: readonly ts.Diagnostic[]): Error {
    const host = { getCurrentDirectory: process.cwd, getCanonicalFileName: String, getNewLine: () => "\n" };
    return new RunError(`Unable to compile TypeScript:\n${this.ts.formatDiagnostics(errors, host)}`);
  }
}

function isYes(setting: string | undefined): boolean {
  return /^(y|yes|true|1|on)$/i.test(setting ?? "");
}

/** Replaces the compiler's link to a map file, which is never written, with the map itself. */
export function withInlineMap(file: string, code: string, sourceMap: string | undefined): string {
  const link = code.lastIndexOf("//# sourceMappingURL=");
  if (!sourceMap || link < 0) return code;
  const map = Buffer.from(JSON.stringify({ ...JSON.parse(sourceMap), file, sources: [file] }));
  return `${code.slice(0, link)}//# sourceMappingURL=data:application/json;base64,${map.toString("base64")}`;
}
