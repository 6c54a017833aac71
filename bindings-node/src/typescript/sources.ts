// A program's compiled files. The compiler is loaded only for one that the cache lacks.

import { Cache } from "./cache";
import { invalidProject } from "./errors";
import { readText } from "./facts";
import { isEsModule, type Project } from "./project";
import { digest, FORMAT, Store } from "./store";
import type { Checker, Settings, Toolchain } from "./toolchain";
import type { TsNodeToolchain } from "./ts-node";

export class Sources {
  readonly #store = new Store();
  readonly #cache: Cache;
  #toolchain?: Toolchain;
  #checker?: Checker;

  constructor(readonly project: Project) {
    this.#cache = new Cache(this.#store, [project, FORMAT]);
  }

  get settings(): Settings {
    return this.#toolchain?.settings ?? this.#cache.settings ?? this.toolchain.settings;
  }

  /** The project's compiler, which this loads. */
  get toolchain(): Toolchain {
    if (!this.#toolchain) {
      this.#toolchain = this.#load();
      this.#cache.configure(this.#toolchain.settings, this.#toolchain.facts);
    }
    return this.#toolchain;
  }

  /** The same, in a project that has `tsNode`. */
  get tsNode(): TsNodeToolchain {
    return this.toolchain as TsNodeToolchain;
  }

  /**
   * The code for the text that a file has now, with its source map.
   *
   * @param imported Whether it is loaded as an ES module.
   */
  get(file: string, imported: boolean): string {
    const text = readText(file);
    const { isCacheable, checksTypes } = this.settings;
    if (!isCacheable) return this.toolchain.transpile(file, text, imported);
    return checksTypes ? this.#checked(file, digest(text)) : this.#unchecked(file, text, imported);
  }

  /** Whether `import` is to load a file as an ES module rather than hand it to `require`. */
  isEsModule(file: string): boolean {
    return this.settings.followsNode ? isEsModule(file, this.project) : !file.endsWith(".cts");
  }

  /** Stores at once what is otherwise stored when the program yields. */
  save(): void {
    this.#cache.save();
  }

  /** Each file has one entry, which depends on its text, its kind of module and the settings alone. */
  #unchecked(file: string, text: string, imported: boolean): string {
    const name = `files/${digest(`${this.project.tsconfig}\n${file}`)}`;
    const kind = [imported, this.project.tsNode && isEsModule(file, this.project)];
    const stamp = () => digest([FORMAT, this.settings.stamp, kind, text].join("\n"));
    const stored = this.#store.read(name, stamp());
    if (stored) return stored.toString();
    const { toolchain } = this;
    const code = toolchain.transpile(file, text, imported && toolchain.settings.followsNode);
    this.#store.write(name, code, stamp());
    return code;
  }

  #checked(file: string, source: string): string {
    const cache = this.#cache;
    const stored = cache.get(file, source);
    if (stored !== undefined) return stored;
    const { toolchain } = this;
    const witness = cache.witnessFor(file, source);
    if (this.#checker?.witness !== witness) this.#checker = toolchain.checker(witness, this.#checker);
    const checker = this.#checker;
    return cache.add(file, checker.include(cache.loaded), witness, () => checker.check(file, (one) => cache.has(one)));
  }

  #load(): Toolchain {
    const { project } = this;
    const earlier = this.#cache.configFacts;
    if (!project.compiler) throw invalidProject("Running TypeScript needs the package typescript: install it");
    if (project.isNative) {
      const { NativeToolchain } = require("./native") as typeof import("./native");
      return new NativeToolchain(project, earlier);
    }
    if (project.tsNode) {
      const { TsNodeToolchain } = require("./ts-node") as typeof import("./ts-node");
      return new TsNodeToolchain(project, project.tsNode, this.#store, earlier);
    }
    const { bundledToolchain } = require("./checker") as typeof import("./checker");
    return bundledToolchain(project, this.#store, earlier);
  }
}
