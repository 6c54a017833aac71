// TypeScript 7, which is a native program. Its API runs it as a child process that asks Ferrule for every file, so the
// cache knows all that a verdict rests on.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path = require("node:path");

import { attempt } from "../run/cache-folder";
import { isLibrary } from "../run/positions";
import { compileError, invalidProject, unsupported } from "./errors";
import { type Facts, Witness } from "./facts";
import { isYes, transpileOnly } from "./launcher";
import { type Project, versionOf } from "./project";
import { digest } from "./store";
import {
  type Checked,
  type Checker,
  DROPPED_OPTIONS,
  FILE_LIST_ERRORS,
  OUTPUT_OPTIONS,
  type Settings,
  type Toolchain,
  withInlineMap,
} from "./toolchain";

interface Diagnostic {
  code: number;
}

interface Config {
  options: Record<string, any>;
  fileNames: string[];
  errors: Diagnostic[];
}

/** The parts of `typescript/sync` that are used. */
interface Api {
  readConfigFile(file: string): { config: any; error?: Diagnostic };
  parseJsonConfigFileContent(json: object, options: { configFileName: string }): Config;
  transpileModule(
    text: string,
    options: object,
  ): { outputText: string; sourceMapText?: string; diagnostics?: Diagnostic[] };
  createProgram(roots: string[], options: object): Program;
  close(): void;
}

interface Program {
  getSourceFileNames(): string[];
  getProgramDiagnostics(): Diagnostic[];
  getGlobalDiagnostics(): Diagnostic[];
  getSyntacticDiagnostics(files: string[]): Diagnostic[];
  getSemanticDiagnostics(files: string[]): Diagnostic[];
  getJavaScriptEmit(files: string[]): { outputFiles: Map<string, { text: string; sourceFileName?: string }> };
}

interface Package {
  API: new (options: object) => Api;
  ModuleKind: Record<string, number>;
  ModuleResolutionKind: Record<string, number>;
  ScriptTarget: Record<string, number>;
  formatDiagnostics(diagnostics: Diagnostic[], host: Api): string;
  serverFS: Record<string, symbol>;
}

/** `allowImportingTsExtensions` asks for `noEmit`. Such imports work here, since files run under their own names. */
const NEEDS_NO_EMIT = 5096;

const SOURCE = /(?<!\.d)\.([cm]?ts|tsx)$/;

function loadPackage(compiler: string): Package {
  const load = createRequire(compiler);
  const name = `TypeScript ${versionOf(compiler)}`;
  if (!attempt(() => load.resolve("typescript/sync"))) {
    throw unsupported(`${name} has no API through which Ferrule could run it. Install TypeScript 7.1 or newer`);
  }
  if (!(process.features as { require_module?: boolean }).require_module) {
    throw unsupported(`The API of ${name} needs Node 20.19, 22.12 or newer, and this is Node ${process.versions.node}`);
  }
  return { ...load("typescript/sync"), serverFS: load("typescript/fs").serverFS };
}

export class NativeToolchain implements Toolchain {
  readonly settings: Settings;
  readonly #project: Project;
  readonly #package: Package;
  readonly #witness: Witness;
  readonly #config: Config;
  readonly #ignored = [...FILE_LIST_ERRORS, NEEDS_NO_EMIT];
  #preloads: string[] = [];
  /** Kept for the next file. It doesn't hold the program's process up, and ends with it. */
  #transpiler?: Api;

  /** @param earlier What the settings of an earlier run rested on. */
  constructor(project: Project, earlier?: Facts) {
    this.#project = project;
    this.#package = loadPackage(project.compiler);
    const witness = (this.#witness = new Witness([], earlier));
    const identity = this.#identify();
    this.#config = this.#withApi(witness, (api) => this.#readConfig(api));

    const { options } = this.#config;
    const { Node16, NodeNext } = this.#package.ModuleKind;
    this.settings = {
      checksTypes: transpileOnly(project, options) !== true,
      allowJs: options.allowJs === true,
      followsNode: options.module >= Node16 && options.module <= NodeNext,
      require: this.#preloads,
      needsTsNodeHooks: false,
      isCacheable: true,
      stamp: digest(JSON.stringify([identity, options, this.#ignored])),
    };
  }

  get facts(): Facts | undefined {
    return this.#witness.isConsistent ? this.#witness.facts : undefined;
  }

  transpile(file: string, text: string, asModule: boolean): string {
    const { API, ModuleKind, ModuleResolutionKind } = this.#package;
    const api = (this.#transpiler ??= new API({ cwd: this.#project.folder }));
    const compilerOptions = { ...this.#config.options };
    const fileName = asModule ? file.replace(/\.ts$/, ".mts") : file;
    // JSX has no extension that says so.
    if (asModule && !fileName.endsWith(".mts")) {
      Object.assign(compilerOptions, { module: ModuleKind.ESNext, moduleResolution: ModuleResolutionKind.Bundler });
    }
    const output = api.transpileModule(text, { fileName, compilerOptions, reportDiagnostics: true });
    const named = (one: Diagnostic) => ("fileName" in one ? { ...one, fileName: file } : one);
    this.#refuse(api, output.diagnostics?.map(named) ?? []);
    return withInlineMap(file, output.outputText, output.sourceMapText);
  }

  checker(witness: Witness): Checker {
    const roots = new Set(this.#config.fileNames);
    return {
      witness,
      include(files) {
        const added = [...files].filter((file) => !roots.has(file) && existsSync(file));
        for (const file of added) roots.add(file);
        return added;
      },
      check: (file, done) =>
        this.#withApi(witness, (api) => this.#check(api, witness, [...roots.add(file)], file, done)),
    };
  }

  /** Checks and emits all of the program's own files that the roots lead to, through any kind of import. */
  #check(
    api: Api,
    witness: Witness,
    roots: string[],
    file: string,
    done: (file: string) => boolean,
  ): Map<string, Checked> {
    const { options } = this.#config;
    const program = api.createProgram(roots, options);
    const isOwn = (name: string) => SOURCE.test(name) && !isLibrary(name) && !done(name);
    const reached = program.getSourceFileNames().map((name) => path.resolve(name));
    const files = [file, ...reached.filter((name) => name !== file && isOwn(name))];
    this.#refuse(api, program.getProgramDiagnostics());
    this.#refuse(api, program.getSyntacticDiagnostics(files));
    this.#refuse(api, [...program.getGlobalDiagnostics(), ...program.getSemanticDiagnostics(files)]);

    const checked = new Map<string, Checked>();
    for (const name of files) {
      const emitted = { code: "", map: "" };
      for (const [output, { text }] of program.getJavaScriptEmit([name]).outputFiles) {
        emitted[output.endsWith(".map") ? "map" : "code"] = text;
      }
      const source = witness.digestOf(name);
      // The compiler emits nothing for a linked package's file. It is checked again, as a root, if it is loaded.
      if (source && emitted.code)
        checked.set(name, { source, code: withInlineMap(name, emitted.code, emitted.map), imports: [] });
    }
    if (!checked.has(file)) throw invalidProject(`TypeScript gives no code for ${file}`);
    return checked;
  }

  /** Tells the witness which compiler this is. */
  #identify(): unknown {
    const load = createRequire(this.#project.compiler);
    const manifest = load.resolve("typescript/package.json");
    const binaries = `@typescript/typescript-${process.platform}-${process.arch}`;
    const found = attempt(() => load.resolve(`${binaries}/package.json`));
    if (!found)
      throw invalidProject(`TypeScript's compiler for this platform, the package ${binaries}, is not installed`);
    const executable = path.join(found, "../lib", process.platform === "win32" ? "tsc.exe" : "tsc");
    return [this.#witness.read(manifest), this.#witness.ask("fingerprint", executable)];
  }

  #readConfig(api: Api): Config {
    const { tsconfig, isModule, env } = this.#project;
    const { config = {}, error } = this.#witness.ask("isFile", tsconfig) ? api.readConfigFile(tsconfig) : {};
    this.#refuse(api, error ? [error] : []);

    // A project that comes from ts-node keeps these.
    const { files = isYes(env.TS_NODE_FILES), ignoreDiagnostics = [], require = [] } = config["ts-node"] ?? {};
    this.#ignored.push(...ignoreDiagnostics.map(Number));
    this.#preloads = require;
    const listed = files ? config : { ...config, files: [], include: [] };
    const parsed = api.parseJsonConfigFileContent(listed, { configFileName: tsconfig });
    this.#refuse(api, parsed.errors);

    const { ModuleKind, ModuleResolutionKind, ScriptTarget } = this.#package;
    const { options } = parsed;
    for (const name of DROPPED_OPTIONS) delete options[name];
    options.target ??= isModule ? ScriptTarget.ES2022 : ScriptTarget.ES2020;
    if (options.moduleResolution !== ModuleResolutionKind.Bundler) options.module ??= ModuleKind.NodeNext;
    // Nothing is written, so a source may be anywhere.
    Object.assign(options, OUTPUT_OPTIONS, { rootDir: path.parse(tsconfig).root, isolatedDeclarations: false });
    return parsed;
  }

  #refuse(api: Api, diagnostics: Diagnostic[]): void {
    const errors = diagnostics.filter(({ code }) => !this.#ignored.includes(code));
    if (errors.length > 0) throw compileError(this.#package.formatDiagnostics(errors, api));
  }

  /** Runs the compiler for one action, with `witness` as its file system. */
  #withApi<T>(witness: Witness, action: (api: Api) => T): T {
    const { API, serverFS } = this.#package;
    const { folder, impliedManifest } = this.#project;
    const isFile = (file: string) => path.resolve(file) === impliedManifest || witness.ask("isFile", file);
    const isFolder = (file: string) => witness.ask("isFolder", file);
    const fs = {
      fileExists: isFile,
      directoryExists: isFolder,
      readFile: (file: string) =>
        path.resolve(file) === impliedManifest ? '{"type": "module"}' : witness.read(path.resolve(file)),
      realpath: (file: string) => witness.ask("realPath", file),
      getAccessibleEntries(parent: string) {
        const names = witness.ask("names", parent).split("/").filter(Boolean);
        const those = (test: (file: string) => boolean) => names.filter((name) => test(path.join(parent, name)));
        return { files: those(isFile), directories: those(isFolder), symlinks: undefined };
      },
      stat: serverFS.fakeStat,
      writeFile: serverFS.error,
      removeFile: serverFS.error,
    };
    const api = new API({ cwd: folder, fs });
    try {
      return action(api);
    } finally {
      api.close();
    }
  }
}
