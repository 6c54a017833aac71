// A program's compiled files. The compiler is loaded only on a cache miss.

import { CheckedFiles } from "./checked-files";
import { digest, readCache, writeCache } from "./disk-cache";
import { invalidProject } from "./errors";
import { isEsModule, type Project } from "./project";
import { readText } from "./recorder";
import type { Checker, Settings, Toolchain } from "./toolchain";
import type { TsNodeToolchain } from "./ts-node";

export class Sources {
  readonly #cache: CheckedFiles;
  #toolchain?: Toolchain;
  #checker?: Checker;

  constructor(readonly project: Project) {
    this.#cache = new CheckedFiles(project);
  }

  get settings(): Settings {
    return this.#toolchain?.settings ?? this.#cache.settings ?? this.toolchain.settings;
  }

  /** The project's compiler, which is loaded at the first use. */
  get toolchain(): Toolchain {
    if (!this.#toolchain) {
      this.#toolchain = this.#load();
      this.#cache.configure(this.#toolchain.settings, this.#toolchain.recorder);
    }
    return this.#toolchain;
  }

  /** The toolchain of a project that has `tsNode`. */
  get tsNode(): TsNodeToolchain {
    return this.toolchain as TsNodeToolchain;
  }

  /**
   * Compiles a file's current text, with an inline source map.
   *
   * @param imported Whether the file is loaded as an ES module.
   */
  get(file: string, imported: boolean): string {
    const text = readText(file);
    const { isCacheable, checksTypes } = this.settings;
    if (!isCacheable) return this.toolchain.transpile(file, text, imported);
    return checksTypes ? this.#checked(file, digest(text)) : this.#unchecked(file, text, imported);
  }

  /** Whether `import` is to load a file as an ES module rather than hand it to `require`. */
  isEsModule(file: string): boolean {
    return this.settings.followsPackageType ? isEsModule(file, this.project) : !file.endsWith(".cts");
  }

  /** Why the type check of the program that starts at `entry` isn't the sparse one, if it isn't. Checks it to find out. */
  whyCheckIsFull(entry: string): string | undefined {
    const { checksTypes, isCacheable } = this.settings;
    if (!checksTypes) return undefined;
    if (!isCacheable) return this.project.tsNode && this.tsNode.whyUncacheable;
    this.get(entry, this.project.isModule);
    return this.#cache.whyFull;
  }

  /** Writes the cache now, instead of when the program next yields. */
  save(): void {
    this.#cache.save();
  }

  /** Without type checks, each file has its own entry, which depends only on its text, module kind and settings. */
  #unchecked(file: string, text: string, imported: boolean): string {
    const name = `files/${digest(`${this.project.tsconfig}\n${file}`)}`;
    const kind = [imported, this.project.tsNode && isEsModule(file, this.project)];
    const stamp = () => digest([this.settings.stamp, kind, text].join("\n"));
    const stored = readCache(name, stamp());
    if (stored) return stored.toString();
    const { toolchain } = this;
    const code = toolchain.transpile(file, text, imported && toolchain.settings.followsPackageType);
    writeCache(name, code, stamp());
    return code;
  }

  #checked(file: string, source: string): string {
    const cache = this.#cache;
    const stored = cache.get(file, source);
    if (stored !== undefined) return stored;
    const { toolchain } = this;
    const recorder = cache.recorderFor(file, source);
    if (this.#checker?.recorder !== recorder) this.#checker = toolchain.checker(recorder, this.#checker);
    return cache.add(file, this.#checker);
  }

  #load(): Toolchain {
    const { project } = this;
    const earlier = this.#cache.configObservations;
    if (!project.compiler) throw invalidProject("To run a TypeScript program, install the package `typescript`");
    if (project.isTypeScript7) {
      const { TypeScript7Toolchain } = require("./typescript7") as typeof import("./typescript7");
      return new TypeScript7Toolchain(project, earlier);
    }
    if (project.tsNode) {
      const { TsNodeToolchain } = require("./ts-node") as typeof import("./ts-node");
      return new TsNodeToolchain(project, project.tsNode, earlier);
    }
    const { bundledToolchain } = require("./checker") as typeof import("./checker");
    return bundledToolchain(project, earlier);
  }
}
