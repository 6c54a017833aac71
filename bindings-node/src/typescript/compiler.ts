// Checks and compiles with the compiler and options that the official launcher would use. The emitted text has to be
// the same, because serialized functions put it into the state.

import * as path from "node:path";
import type * as ts from "typescript";

import { RunError } from "../errors";
import type { Cache, Compiled } from "./cache";
import type { Project } from "./project";

/** Complaints about the project's list of files, which plays no part in a run. */
const IRRELEVANT = [6059, 18002, 18003];

/** Whatever the project says about output files, one file's code and source map are wanted. */
const OUTPUT_OPTIONS = {
  sourceMap: true,
  inlineSourceMap: false,
  inlineSources: false,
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

export class Compiler {
  readonly #ts: typeof ts;
  readonly #cache: Cache;
  readonly #options: ts.CompilerOptions;
  readonly #host: ts.CompilerHost;
  readonly #roots: string[];
  readonly #checks: boolean;
  readonly #ignored: number[];
  readonly #isModule: boolean;
  readonly #configErrors: ts.Diagnostic[];
  #program?: ts.Program;

  constructor(project: Project, cache: Cache) {
    cache.noteContent(project.compiler);
    this.#ts = require(project.compiler);
    this.#cache = cache;
    this.#isModule = project.isModule;

    const { config, tsNode } = this.#readConfig(project);
    const { env } = project;
    this.#options = config.options;
    this.#ignored = [...IRRELEVANT, ...(tsNode.ignoreDiagnostics ?? env.TS_NODE_IGNORE_DIAGNOSTICS?.split(",") ?? [])];
    this.#ignored = this.#ignored.map(Number);
    this.#roots = (tsNode.files ?? isYes(env.TS_NODE_FILES)) ? config.fileNames : [];
    this.#checks = env.PULUMI_NODEJS_TRANSPILE_ONLY
      ? env.PULUMI_NODEJS_TRANSPILE_ONLY !== "true"
      : !(config.raw.compilerOptions.noCheck ?? tsNode.transpileOnly ?? isYes(env.TS_NODE_TRANSPILE_ONLY));
    // The project's files count only if they are roots, so only then may a new one spoil the cache.
    if (this.#roots.length > 0)
      for (const folder of Object.keys(config.wildcardDirectories ?? {})) this.#noteTree(folder);
    this.#host = this.#makeHost();
    this.#configErrors = config.errors;
    cache.loading = { allowJs: config.options.allowJs === true, require: tsNode.require ?? [] };
  }

  /** Compiles `file` into the cache, along with every TypeScript file that loading it is sure to load. */
  compile(file: string): void {
    this.#refuse(this.#configErrors);
    if (!this.#checks) return this.#cache.set(file, this.#transpile(file));
    const known = this.#program?.getSourceFile(file);
    // The compiler emits nothing for a linked package's file unless it is a root.
    if (!this.#program || !known || this.#program.isSourceFileFromExternalLibrary(known)) {
      this.#roots.push(file);
      this.#program = this.#ts.createProgram([...this.#roots], this.#options, this.#host, this.#program);
    }
    const program = this.#program;
    const source = program.getSourceFile(file);
    this.#refuse(program.getOptionsDiagnostics());
    if (!source) throw new RunError(`TypeScript can't read ${file}`);
    this.#refuse([...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]);

    const compiled = { code: "", sourceMap: "" };
    program.emit(source, (name, text) => (compiled[name.endsWith(".map") ? "sourceMap" : "code"] = text));
    if (!compiled.code) return this.#cache.set(file, this.#transpile(file));
    this.#cache.set(file, compiled);
    for (const imported of this.#loadedBy(source, compiled.code)) {
      if (!this.#cache.get(imported)) this.compile(imported);
    }
  }

  /** The program's own files that `source` imports at its top level, other than for types alone. */
  #loadedBy(source: ts.SourceFile, code: string): string[] {
    const { isImportDeclaration, isExportDeclaration, resolveModuleName } = this.#ts;
    return source.statements.flatMap((statement) => {
      const specifier = (isImportDeclaration(statement) || isExportDeclaration(statement)) && statement.moduleSpecifier;
      const name = specifier ? (specifier as ts.StringLiteral).text : "";
      if (!name.startsWith(".") || ![`"${name}"`, `'${name}'`].some((quoted) => code.includes(quoted))) return [];
      const target = resolveModuleName(name, source.fileName, this.#options, this.#host).resolvedModule;
      return target && /^\.[cm]?tsx?$/.test(target.extension) ? [path.resolve(target.resolvedFileName)] : [];
    });
  }

  #transpile(file: string): Compiled {
    const { ModuleKind, transpileModule } = this.#ts;
    const compilerOptions = { ...this.#options };
    // One file at a time, the compiler can't see the package.json that makes it an ES module.
    if (this.#isModule && !file.endsWith(".cts") && (compilerOptions.module ?? 0) >= ModuleKind.Node16) {
      Object.assign(compilerOptions, { module: ModuleKind.ESNext, moduleResolution: undefined });
    }
    const output = transpileModule(this.#read(file) ?? "", {
      fileName: file,
      compilerOptions,
      reportDiagnostics: true,
    });
    this.#refuse(output.diagnostics ?? []);
    return { code: output.outputText, sourceMap: output.sourceMapText ?? "" };
  }

  #read = (file: string): string | undefined => {
    this.#cache.noteContent(file);
    return this.#ts.sys.readFile(file);
  };

  #noteTree(folder: string): void {
    this.#cache.ask("names", folder);
    for (const name of this.#ts.sys.getDirectories(folder)) {
      if (name !== "node_modules" && !name.startsWith(".")) this.#noteTree(path.join(folder, name));
    }
  }

  #readConfig({ tsconfig, isModule, hasTsNode, env }: Project): { config: ts.ParsedCommandLine; tsNode: any } {
    const { readConfigFile, parseJsonConfigFileContent, sys, ModuleKind } = this.#ts;
    const fileExists = (file: string) => this.#cache.ask("isFile", file);
    const { config = {}, error } = fileExists(tsconfig) ? readConfigFile(tsconfig, this.#read) : {};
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
    const host = { ...sys, fileExists, readFile: this.#read, readDirectory: listsFiles ? sys.readDirectory : () => [] };
    const folder = path.dirname(tsconfig);
    const parsed = parseJsonConfigFileContent({ ...config, compilerOptions }, host, folder, undefined, tsconfig);
    for (const name of DROPPED_OPTIONS) delete parsed.options[name];
    return { config: parsed, tsNode };
  }

  /** A host that notes everything that it is asked, and parses each file once. */
  #makeHost(): ts.CompilerHost {
    const host = this.#ts.createCompilerHost(this.#options);
    const { getSourceFile } = host;
    const parsed = new Map<string, ts.SourceFile | undefined>();
    return Object.assign(host, {
      jsDocParsingMode: this.#ts.JSDocParsingMode?.ParseForTypeErrors,
      readFile: this.#read,
      fileExists: (file) => this.#cache.ask("isFile", file),
      directoryExists: (folder) => this.#cache.ask("isFolder", folder),
      realpath: (file) => this.#cache.ask("realPath", file),
      getDirectories: (folder) => (this.#cache.ask("names", folder) ? this.#ts.sys.getDirectories(folder) : []),
      getSourceFile: (file, ...rest) => {
        if (!parsed.has(file)) parsed.set(file, getSourceFile(file, ...rest));
        return parsed.get(file);
      },
    } satisfies Partial<ts.CompilerHost>);
  }

  #refuse(diagnostics: readonly ts.Diagnostic[]): void {
    const errors = diagnostics.filter(({ code }) => !this.#ignored.includes(code));
    if (errors.length > 0) throw this.#failure(errors);
  }

  #failure(errors: readonly ts.Diagnostic[]): Error {
    const host = { getCurrentDirectory: process.cwd, getCanonicalFileName: String, getNewLine: () => "\n" };
    return new RunError(`Unable to compile TypeScript:\n${this.#ts.formatDiagnostics(errors, host)}`);
  }
}

function isYes(setting: string | undefined): boolean {
  return /^(y|yes|true|1|on)$/i.test(setting ?? "");
}
