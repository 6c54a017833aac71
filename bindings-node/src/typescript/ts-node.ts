// The project's own ts-node, started as the official launcher starts it. Ferrule adds only the cache.

import { existsSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import type * as ts from "typescript";

import { attempt } from "../run/cache-folder";
import { loadCompiler } from "./bytecode";
import { compileError, invalidProject } from "./errors";
import { type Facts, Witness } from "./facts";
import { sureImports } from "./imports";
import { defaultOptions, transpileOnly } from "./launcher";
import { hasBundledCompiler, isEsModule, nearestManifest, type Project, type TsNode } from "./project";
import { digest, type Store } from "./store";
import { type Checked, type Checker, checkWithImports, type Settings, type Toolchain } from "./toolchain";

/** What `create` and `register` give. Versions before 10 are relied on for `compile` alone. */
export interface Service {
  compile(text: string, file: string): string;
  ignored(file: string): boolean;
  config: ts.ParsedCommandLine;
  options: Record<string, any>;
  ts: typeof ts;
}

interface Package {
  create(options: object): Service;
  register(optionsOrService: object): Service;
  createEsmHooks(service: Service): { resolve: ResolveHook; load: LoadHook };
}

/** The versions whose every look at the file system is known, so that their output can be cached. */
const CACHEABLE = /^10\.9\.\d+$/;

/** Options that bring in another program, write files or print. */
const UNCACHEABLE_OPTIONS = ["swc", "transpiler", "compilerHost", "emit", "logError"];

/** Options that change which file `require` finds, or whether it is compiled. */
const LOADING_OPTIONS = ["experimentalResolver", "preferTsExts", "scope", "ignore", "skipIgnore", "moduleTypes"];

/** Runs ts-node. It installs its own format for stack traces, which knows nothing of cached files. */
function call<T>(action: () => T): T {
  const { prepareStackTrace } = Error;
  try {
    return action();
  } catch (error) {
    const { diagnosticText } = error as { diagnosticText?: string };
    throw diagnosticText === undefined ? error : compileError(diagnosticText);
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

export class TsNodeToolchain implements Toolchain {
  readonly settings: Settings;
  /** Whether ts-node's own options make CommonJS of ES modules. No such program runs officially. */
  readonly emitsCommonJsOfficially: boolean;
  readonly #project: Project;
  readonly #tsNode: TsNode;
  readonly #package: Package;
  readonly #ts: typeof ts;
  readonly #witness: Witness;
  readonly #options: object;
  #service?: Service;

  /** @param earlier What the settings of an earlier run rested on. */
  constructor(project: Project, tsNode: TsNode, store: Store, earlier?: Facts) {
    this.#project = project;
    this.#tsNode = tsNode;
    const witness = (this.#witness = new Witness([], earlier));
    this.#ts = loadCompiler(project.compiler, witness, store);
    witness.readBytes(tsNode.file);
    this.#package = require(tsNode.file);
    this.emitsCommonJsOfficially = tsNode.loadsModules && this.#emitsCommonJs();
    // The official launcher starts its module hooks before it gives them its options, so there ts-node finds its own.
    this.#options = tsNode.loadsModules && !this.emitsCommonJsOfficially ? {} : this.#launcherOptions();

    const service = CACHEABLE.test(tsNode.version) ? this.#create(witness) : undefined;
    const { options = {}, config } = service ?? {};
    if (options.files) witness.listTrees(Object.keys(config?.wildcardDirectories ?? {}));
    const isCacheable = service?.ts === this.#ts && !UNCACHEABLE_OPTIONS.some((name) => options[name]);
    const version = [tsNode.file, project.compiler].map((file) => witness.digestOf(file));
    this.settings = {
      checksTypes: options.transpileOnly !== true || options.typeCheck === true,
      allowJs: config?.options.allowJs === true,
      followsNode: true,
      require: options.require ?? [],
      needsTsNodeHooks: !isCacheable || LOADING_OPTIONS.some((name) => options[name]),
      isCacheable,
      stamp: digest(JSON.stringify([version, this.#ts.version, config?.options, options])),
    };
  }

  get facts(): Facts | undefined {
    return this.#witness.isConsistent ? this.#witness.facts : undefined;
  }

  transpile(file: string, text: string): string {
    const service = (this.#service ??= this.#create());
    return call(() => service.compile(text, file));
  }

  /** Where ts-node rejects the other loader's code the official launcher fails, so there is no text to match. */
  recompile(file: string, code: string): string {
    return attempt(() => this.transpile(file, code)) ?? code;
  }

  checker(witness: Witness): Checker {
    return new TsNodeChecker(this.#project, witness, () => this.#create(witness));
  }

  /** Installs ts-node's hooks for `require`. They call `compile` for each file. */
  hookRequire(compile: (file: string, text: string) => string): void {
    if (parseInt(this.#tsNode.version) >= 10) return void this.#register(compile);
    const service = call(() => this.#package.register(this.#options));
    this.#service = { ...service };
    service.compile = (text, file) => compile(file, text);
  }

  /** ts-node's hooks for `import`. They call `compile` for each file. */
  importHooks(compile: (file: string, text: string) => string): ReturnType<Package["createEsmHooks"]> {
    return this.#package.createEsmHooks(this.#register(compile));
  }

  #register(compile: (file: string, text: string) => string): Service {
    const service = (this.#service ??= this.#create());
    return call(() =>
      this.#package.register({ ...service, compile: (text: string, file: string) => compile(file, text) }),
    );
  }

  /** @param witness Is told all that the service learns from the file system. */
  #create(witness?: Witness, options = this.#options): Service {
    if (!witness) return call(() => this.#package.create(options));
    // ts-node has options for two of the compiler's questions. It takes the others from `sys`, when it starts.
    const { sys } = this.#ts;
    const original = { ...sys };
    Object.assign(sys, {
      directoryExists: (folder) => witness.ask("isFolder", folder),
      realpath: (file) => witness.ask("realPath", file),
      getDirectories: (folder) => (witness.ask("names", folder) ? original.getDirectories(folder) : []),
    } satisfies Partial<ts.System>);
    const readFile = (file: string) => witness.read(file);
    const fileExists = (file: string) => witness.ask("isFile", file);
    try {
      return call(() => this.#package.create({ ...options, readFile, fileExists }));
    } finally {
      Object.assign(sys, original);
    }
  }

  #launcherOptions(): object {
    const project = this.#project;
    const exists = this.#witness.ask("isFile", project.tsconfig);
    const text = exists ? this.#witness.read(project.tsconfig) : undefined;
    const own = (text && this.#ts.parseConfigFileTextToJson(project.tsconfig, text).config?.compilerOptions) || {};
    return {
      compiler: hasBundledCompiler(project) ? project.compiler : "typescript",
      transpileOnly: transpileOnly(project, own),
      project: project.tsconfig,
      skipProject: !exists,
      compilerOptions: { ...defaultOptions(this.#ts, project.isModule), ...own },
    };
  }

  #emitsCommonJs(): boolean {
    const { config, options } = this.#create(this.#witness, {});
    return config.options.module === this.#ts.ModuleKind.CommonJS && !options.moduleTypes;
  }
}

class TsNodeChecker implements Checker {
  readonly #project: Project;
  readonly #start: () => Service;
  /** The files that the service has been given, or is to be given before the next one. */
  readonly #known = new Set<string>();
  readonly #pending: string[] = [];
  #service?: Service;

  constructor(
    project: Project,
    readonly witness: Witness,
    start: () => Service,
  ) {
    this.#project = project;
    this.#start = start;
  }

  include(files: Iterable<string>): string[] {
    const added = [...files].filter((file) => !this.#known.has(file) && existsSync(file));
    for (const file of added) this.#known.add(file);
    this.#pending.push(...added);
    return added;
  }

  check(file: string, done: (file: string) => boolean): Map<string, Checked> {
    const service = (this.#service ??= this.#start());
    // A file becomes part of ts-node's program by being compiled. These have run, so their verdict no longer matters.
    for (const earlier of this.#pending.splice(0))
      if (earlier !== file) attempt(() => this.#checkOne(service, earlier));
    return checkWithImports(file, done, (one) => this.#checkOne(service, one));
  }

  #checkOne(service: Service, file: string): Checked {
    const { witness } = this;
    const text = witness.read(file);
    if (text === undefined) throw invalidProject(`TypeScript can't read ${file}`);
    const host = {
      fileExists: (name: string) => witness.ask("isFile", name),
      readFile: (name: string) => witness.read(name),
    };
    // ts-node may read this one behind the compiler's back.
    const manifest = nearestManifest(file, host.fileExists);
    if (manifest) witness.read(manifest);

    this.#known.add(file);
    const code = call(() => service.compile(text, file));
    const source = service.ts.createSourceFile(file, text, service.ts.ScriptTarget.Latest);
    const isSameKind = (other: string) => isEsModule(other, this.#project) === isEsModule(file, this.#project);
    const imports = sureImports(service.ts, source, code, service.config.options, host);
    return { source: digest(text), code, imports: imports.filter((one) => !service.ignored(one) && isSameKind(one)) };
  }
}
