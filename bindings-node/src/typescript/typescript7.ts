// Runs TypeScript 7, whose compiler is a native executable. Its API starts a child process that asks Ferrule for every
// file, so the cache knows every input of the type check.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path = require("node:path");

import { isLibrary } from "../run/positions";
import { attempt } from "../values/attempt";
import { digest } from "./disk-cache";
import { compileError, invalidProject, unsupported } from "./errors";
import { DROPPED_OPTIONS, FILE_LIST_ERRORS, isEnabled, OUTPUT_OPTIONS, transpileOnly } from "./launcher";
import { type Project, versionOf } from "./project";
import { FileRecorder, type Observations } from "./recorder";
import {
  type Checked,
  type Checker,
  type Settings,
  type Toolchain,
  transpileOptions,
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

export class TypeScript7Toolchain implements Toolchain {
  readonly settings: Settings;
  readonly #project: Project;
  readonly #package: Package;
  readonly recorder: FileRecorder;
  readonly #config: Config;
  readonly #ignored = [...FILE_LIST_ERRORS, NEEDS_NO_EMIT];
  #preloads: string[] = [];
  /** Reused for each file. Its child process doesn't keep Node running, and ends when Node does. */
  #transpiler?: Api;

  /** @param earlier The observations of an earlier run, which save hashing the unchanged files again. */
  constructor(project: Project, earlier?: Observations) {
    this.#project = project;
    this.#package = loadPackage(project.compiler);
    const recorder = (this.recorder = new FileRecorder([], earlier));
    const identity = this.#identify();
    this.#config = this.#withApi(recorder, (api) => this.#readConfig(api));

    const { options } = this.#config;
    const { Node16, NodeNext } = this.#package.ModuleKind;
    this.settings = {
      checksTypes: transpileOnly(project, options) !== true,
      allowJs: options.allowJs === true,
      followsPackageType: options.module >= Node16 && options.module <= NodeNext,
      require: this.#preloads,
      needsTsNodeHooks: false,
      isCacheable: true,
      stamp: digest(JSON.stringify([identity, options, this.#ignored])),
    };
  }

  transpile(file: string, text: string, asModule: boolean): string {
    const api = (this.#transpiler ??= new this.#package.API({ cwd: this.#project.folder }));
    const output = api.transpileModule(text, transpileOptions(this.#package, this.#config.options, file, asModule));
    const named = (one: Diagnostic) => ("fileName" in one ? { ...one, fileName: file } : one);
    this.#throwOnErrors(api, output.diagnostics?.map(named) ?? []);
    return withInlineMap(file, output.outputText, output.sourceMapText);
  }

  checker(recorder: FileRecorder): Checker {
    const roots = new Set(this.#config.fileNames);
    return {
      recorder,
      include(files) {
        const added = [...files].filter((file) => !roots.has(file) && existsSync(file));
        for (const file of added) roots.add(file);
        return added;
      },
      check: (file, done) =>
        this.#withApi(recorder, (api) => this.#check(api, recorder, [...roots.add(file)], file, done)),
    };
  }

  /** Checks and emits all of the program's own files that the roots lead to, through any kind of import. */
  #check(
    api: Api,
    recorder: FileRecorder,
    roots: string[],
    file: string,
    done: (file: string) => boolean,
  ): Map<string, Checked> {
    const { options } = this.#config;
    const program = api.createProgram(roots, options);
    const isOwn = (name: string) => SOURCE.test(name) && !isLibrary(name) && !done(name);
    const reached = program.getSourceFileNames().map((name) => path.resolve(name));
    const files = [file, ...reached.filter((name) => name !== file && isOwn(name))];
    this.#throwOnErrors(api, program.getProgramDiagnostics());
    this.#throwOnErrors(api, program.getSyntacticDiagnostics(files));
    this.#throwOnErrors(api, [...program.getGlobalDiagnostics(), ...program.getSemanticDiagnostics(files)]);

    const checked = new Map<string, Checked>();
    for (const name of files) {
      const emitted = { code: "", map: "" };
      for (const [output, { text }] of program.getJavaScriptEmit([name]).outputFiles) {
        emitted[output.endsWith(".map") ? "map" : "code"] = text;
      }
      const source = recorder.digestOf(name);
      // The compiler emits nothing for a linked package's file. It is checked again, as a root, if it is loaded.
      if (source && emitted.code)
        checked.set(name, { source, code: withInlineMap(name, emitted.code, emitted.map), imports: [] });
    }
    if (!checked.has(file)) throw invalidProject(`TypeScript emitted no JavaScript for ${file}`);
    return checked;
  }

  /** Records the compiler's version and executable, so that an upgrade invalidates the cache. */
  #identify(): unknown {
    const load = createRequire(this.#project.compiler);
    const manifest = load.resolve("typescript/package.json");
    const binaries = `@typescript/typescript-${process.platform}-${process.arch}`;
    const found = attempt(() => load.resolve(`${binaries}/package.json`));
    if (!found)
      throw invalidProject(`TypeScript's compiler for this platform, the package ${binaries}, is not installed`);
    const executable = path.join(found, "../lib", process.platform === "win32" ? "tsc.exe" : "tsc");
    return [this.recorder.readFile(manifest), this.recorder.query("fingerprint", executable)];
  }

  #readConfig(api: Api): Config {
    const { tsconfig, isModule, env } = this.#project;
    const { config = {}, error } = this.recorder.fileExists(tsconfig) ? api.readConfigFile(tsconfig) : {};
    this.#throwOnErrors(api, error ? [error] : []);

    // These ts-node options still apply, for projects that have moved from ts-node.
    const { files = isEnabled(env.TS_NODE_FILES), ignoreDiagnostics = [], require = [] } = config["ts-node"] ?? {};
    this.#ignored.push(...ignoreDiagnostics.map(Number));
    this.#preloads = require;
    const listed = files ? config : { ...config, files: [], include: [] };
    const parsed = api.parseJsonConfigFileContent(listed, { configFileName: tsconfig });
    this.#throwOnErrors(api, parsed.errors);

    const { ModuleKind, ModuleResolutionKind, ScriptTarget } = this.#package;
    const { options } = parsed;
    for (const name of DROPPED_OPTIONS) delete options[name];
    options.target ??= isModule ? ScriptTarget.ES2022 : ScriptTarget.ES2020;
    if (options.moduleResolution !== ModuleResolutionKind.Bundler) options.module ??= ModuleKind.NodeNext;
    // No output is written to disk, so `rootDir` needn't restrict where sources are.
    Object.assign(options, OUTPUT_OPTIONS, { rootDir: path.parse(tsconfig).root, isolatedDeclarations: false });
    return parsed;
  }

  #throwOnErrors(api: Api, diagnostics: Diagnostic[]): void {
    const errors = diagnostics.filter(({ code }) => !this.#ignored.includes(code));
    if (errors.length > 0) throw compileError(this.#package.formatDiagnostics(errors, api));
  }

  /** Runs the compiler for one action, with `recorder` as its file system. */
  #withApi<T>(recorder: FileRecorder, action: (api: Api) => T): T {
    const { API, serverFS } = this.#package;
    const { folder, impliedManifest } = this.#project;
    const isFile = (file: string) => path.resolve(file) === impliedManifest || recorder.fileExists(file);
    const isFolder = (file: string) => recorder.query("isFolder", file);
    const fs = {
      fileExists: isFile,
      directoryExists: isFolder,
      readFile: (file: string) =>
        path.resolve(file) === impliedManifest ? '{"type": "module"}' : recorder.readFile(path.resolve(file)),
      realpath: (file: string) => recorder.query("realPath", file),
      getAccessibleEntries(parent: string) {
        const names = recorder.query("names", parent).split("/").filter(Boolean);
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
