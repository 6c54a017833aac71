// The project's own ts-node, started as the official launcher starts it. Ferrule adds only the cache.

import { existsSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import type * as ts from "typescript";

import { attempt } from "../values/attempt";
import { loadCompiler } from "./bytecode";
import { digest } from "./disk-cache";
import { compileError, invalidProject } from "./errors";
import { defaultOptions, transpileOnly } from "./launcher";
import { hasBundledCompiler, isEsModule, nearestManifest, type Project, type TsNode } from "./project";
import { FileRecorder, type Observations } from "./recorder";
import { FullCheckNeeded } from "./sparse/graph";
import { SparseLanguageService } from "./sparse/language-service";
import { SparseProgram } from "./sparse/program";
import { type Checked, type Checker, checkWithImports, eagerImports, type Settings, type Toolchain } from "./toolchain";

/** What ts-node's `create` and `register` return. Before version 10, only `compile` is used. */
export interface Service {
  compile(text: string, file: string): string;
  ignored(file: string): boolean;
  config: ts.ParsedCommandLine;
  options: Record<string, any>;
  ts: typeof ts;
}

interface SparseService {
  service: Service;
  sparse: SparseProgram;
}

interface Package {
  create(options: object): Service;
  register(optionsOrService: object): Service;
  createEsmHooks(service: Service): { resolve: ResolveHook; load: LoadHook };
}

/** The versions whose file system accesses can all be recorded, so that their output can be cached. */
const CACHEABLE = /^10\.9\.\d+$/;

/** Options that bring in another program, write files or print. */
const UNCACHEABLE_OPTIONS = ["swc", "transpiler", "compilerHost", "emit", "logError"];

/** Options that change which file `require` finds, or whether it is compiled. */
const LOADING_OPTIONS = ["experimentalResolver", "preferTsExts", "scope", "ignore", "skipIgnore", "moduleTypes"];

/** Calls ts-node, and undoes its stack trace formatter, which lacks the source maps of cached files. */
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
  /** Whether ts-node's own options compile ES modules to CommonJS, which fails under the official launcher. */
  readonly emitsCommonJsOfficially: boolean;
  /** Why the output can't be cached, if it can't. */
  readonly whyUncacheable?: string;
  readonly #whyNeverSparse?: string;
  readonly #project: Project;
  readonly #tsNode: TsNode;
  readonly #package: Package;
  readonly #ts: typeof ts;
  readonly recorder: FileRecorder;
  readonly #options: object;
  #service?: Service;

  /** @param earlier The observations of an earlier run, which save hashing the unchanged files again. */
  constructor(project: Project, tsNode: TsNode, earlier?: Observations) {
    this.#project = project;
    this.#tsNode = tsNode;
    const recorder = (this.recorder = new FileRecorder([], earlier));
    this.#ts = loadCompiler(project.compiler, recorder);
    recorder.readBytes(tsNode.file);
    this.#package = require(tsNode.file);
    this.emitsCommonJsOfficially = tsNode.loadsModules && this.#emitsCommonJs();
    // The official launcher starts its ES module hooks before it sets any options, so ts-node then uses its own.
    this.#options = tsNode.loadsModules && !this.emitsCommonJsOfficially ? {} : this.#launcherOptions();

    const service = CACHEABLE.test(tsNode.version) ? this.#create(recorder) : undefined;
    const { options = {}, config } = service ?? {};
    if (options.files) recorder.listTrees(Object.keys(config?.wildcardDirectories ?? {}));
    const option = service?.ts === this.#ts ? UNCACHEABLE_OPTIONS.find((name) => options[name]) : "compiler";
    if (!service) this.whyUncacheable = `the project has ts-node ${tsNode.version}, and not 10.9`;
    else if (option) this.whyUncacheable = `ts-node has the option \`${option}\``;
    const isCacheable = this.whyUncacheable === undefined;
    this.#whyNeverSparse = SparseProgram.whyUnsupported(this.#ts, config?.options ?? {});
    const version = [tsNode.file, project.compiler].map((file) => recorder.digestOf(file));
    this.settings = {
      checksTypes: options.transpileOnly !== true || options.typeCheck === true,
      allowJs: config?.options.allowJs === true,
      followsPackageType: true,
      require: options.require ?? [],
      needsTsNodeHooks: !isCacheable || LOADING_OPTIONS.some((name) => options[name]),
      isCacheable,
      stamp: digest(JSON.stringify([version, this.#ts.version, config?.options, options])),
    };
  }

  transpile(file: string, text: string): string {
    const service = (this.#service ??= this.#create());
    return call(() => service.compile(text, file));
  }

  /**
   * If ts-node rejects the other loader's code, the official launcher fails, so there is no official output to match.
   */
  recompile(file: string, code: string): string {
    return attempt(() => this.transpile(file, code)) ?? code;
  }

  checker(recorder: FileRecorder): Checker {
    const start = () => this.#create(recorder);
    return new TsNodeChecker(
      this.#project,
      recorder,
      start,
      this.#whyNeverSparse ?? (() => this.#createSparse(recorder)),
    );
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

  /** @param recorder Records every file system access of the service. */
  #create(recorder?: FileRecorder, options = this.#options): Service {
    if (!recorder) return call(() => this.#package.create(options));
    // ts-node has options for only `readFile` and `fileExists`. It copies the other functions from `sys` when it
    // starts.
    const { sys } = this.#ts;
    const original = { ...sys };
    Object.assign(sys, {
      directoryExists: (folder) => recorder.query("isFolder", folder),
      realpath: (file) => recorder.query("realPath", file),
      getDirectories: (folder) => (recorder.query("names", folder) ? original.getDirectories(folder) : []),
    } satisfies Partial<ts.System>);
    const { fileExists, readFile } = recorder;
    try {
      return call(() => this.#package.create({ ...options, readFile, fileExists }));
    } finally {
      Object.assign(sys, original);
    }
  }

  /** A service whose compiler has a sparse language service. ts-node takes its compiler from `require`. */
  #createSparse(recorder: FileRecorder): SparseService {
    const base = { ts: this.#ts, recorder, project: this.#project, stamp: this.settings.stamp };
    let language: SparseLanguageService | undefined;
    const createLanguageService = (host: ts.LanguageServiceHost) => (language = new SparseLanguageService(base, host));
    const module = require.cache[this.#project.compiler]!;
    module.exports = Object.create(this.#ts, { createLanguageService: { value: createLanguageService } });
    try {
      const service = this.#create(recorder);
      if (!language)
        throw new FullCheckNeeded("ts-node loads the compiler from another file than Pulumi's launcher does");
      return { service, sparse: language.sparse };
    } finally {
      module.exports = this.#ts;
    }
  }

  #launcherOptions(): object {
    const project = this.#project;
    const exists = this.recorder.fileExists(project.tsconfig);
    const text = exists ? this.recorder.readFile(project.tsconfig) : undefined;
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
    const { config, options } = this.#create(this.recorder, {});
    return config.options.module === this.#ts.ModuleKind.CommonJS && !options.moduleTypes;
  }
}

class TsNodeChecker implements Checker {
  whyFull?: string;
  /** The files that the service has been given, or is to be given before the next one. */
  readonly #known = new Set<string>();
  readonly #pending: string[] = [];
  /** What the sparse service has compiled. If the full one takes over, it is given the same first. */
  readonly #history: [text: string, file: string][] = [];
  #sparse?: SparseService;
  #full?: Service;

  /** @param startSparse Makes the sparse service, or is the reason why there can be none. */
  constructor(
    readonly project: Project,
    readonly recorder: FileRecorder,
    readonly startFull: () => Service,
    readonly startSparse: (() => SparseService) | string,
  ) {
    if (typeof startSparse === "string") this.whyFull = startSparse;
  }

  include(files: Iterable<string>): string[] {
    const added = [...files].filter((file) => !this.#known.has(file) && existsSync(file));
    for (const file of added) this.#known.add(file);
    this.#pending.push(...added);
    return added;
  }

  check(file: string, done: (file: string) => boolean): Map<string, Checked> {
    // A file joins ts-node's program by being compiled. These files have already run, so their errors are ignored.
    for (const earlier of this.#pending.splice(0)) if (earlier !== file) attempt(() => this.#checkOne(earlier));
    const checked = checkWithImports(file, done, (one) => this.#checkOne(one));
    this.#sparse?.sparse.save();
    return checked;
  }

  /** Every error comes from the full service. */
  #compile(text: string, file: string): [Service, code: string] {
    if (this.whyFull === undefined && typeof this.startSparse !== "string") {
      try {
        const { service } = (this.#sparse ??= this.startSparse());
        const code = call(() => service.compile(text, file));
        this.#history.push([text, file]);
        return [service, code];
      } catch (error) {
        this.whyFull = error instanceof FullCheckNeeded ? error.message : `${file} didn't pass the fast check`;
        this.#sparse?.sparse.save();
        this.#sparse = undefined;
      }
    }
    const service = (this.#full ??= this.startFull());
    for (const earlier of this.#history.splice(0)) call(() => service.compile(...earlier));
    return [service, call(() => service.compile(text, file))];
  }

  #checkOne(file: string): Checked {
    const { recorder } = this;
    const text = recorder.readFile(file);
    if (text === undefined) throw invalidProject(`TypeScript can't read ${file}`);
    // ts-node may read package.json directly, so it is recorded here.
    const manifest = nearestManifest(file, recorder.fileExists);
    if (manifest) recorder.readFile(manifest);

    this.#known.add(file);
    const [service, code] = this.#compile(text, file);
    const source = service.ts.createSourceFile(file, text, service.ts.ScriptTarget.Latest);
    const isSameKind = (other: string) => isEsModule(other, this.project) === isEsModule(file, this.project);
    const imports = eagerImports(service.ts, source, code, service.config.options, recorder);
    return { source: digest(text), code, imports: imports.filter((one) => !service.ignored(one) && isSameKind(one)) };
  }
}
