// A program's compiled files. The compiler is loaded only for one that the cache lacks.

import { RunError } from "../values/errors";
import { Cache } from "./cache";
import type { Checker } from "./checker";
import type { Compiler, Settings } from "./compiler";
import { readText } from "./facts";
import { isEsModule, type Project } from "./project";
import { digest, FORMAT, Store } from "./store";

export class Sources {
  readonly #store = new Store();
  readonly #cache: Cache;
  #compiler?: Compiler;
  #checker?: Checker;

  constructor(readonly project: Project) {
    this.#cache = new Cache(this.#store, [project, FORMAT]);
  }

  get settings(): Settings {
    return this.#compiler?.settings ?? this.#cache.settings ?? this.#startCompiler().settings;
  }

  /**
   * The code for the text that a file has now, with its source map.
   *
   * @param imported Whether it is loaded as an ES module.
   */
  get(file: string, imported: boolean): string {
    const text = readText(file);
    return this.settings.checksTypes ? this.#checked(file, digest(text)) : this.#unchecked(file, text, imported);
  }

  /** Whether `import` is to load a file as an ES module rather than hand it to `require`. */
  isEsModule(file: string): boolean {
    return this.settings.followsNode ? isEsModule(file, this.project) : !file.endsWith(".cts");
  }

  /** Stores at once what is otherwise stored when the program yields. */
  save(): void {
    this.#cache.save();
  }

  /** Each file has one entry, which depends on its text and the settings alone. */
  #unchecked(file: string, text: string, imported: boolean): string {
    const name = `files/${digest(`${this.project.tsconfig}\n${file}`)}`;
    const stamp = () => digest([FORMAT, this.settings.stamp, imported, text].join("\n"));
    const stored = this.#store.read(name, stamp());
    if (stored) return stored.toString();
    const compiler = this.#startCompiler();
    const code = compiler.transpile(file, text, imported && compiler.settings.followsNode);
    this.#store.write(name, code, stamp());
    return code;
  }

  #checked(file: string, source: string): string {
    const cache = this.#cache;
    const stored = cache.get(file, source);
    if (stored !== undefined) return stored;
    const compiler = this.#startCompiler();
    const witness = cache.witnessFor(file, source);
    if (this.#checker?.witness !== witness) {
      const { Checker } = require("./checker") as typeof import("./checker");
      this.#checker = new Checker(compiler, witness, this.#store, this.#checker);
    }
    const checker = this.#checker;
    return cache.add(file, checker.include(cache.loaded), witness, () => checker.check(file, (one) => cache.has(one)));
  }

  #startCompiler(): Compiler {
    if (this.#compiler) return this.#compiler;
    if (!this.project.compiler) throw new RunError("Running TypeScript needs the package typescript: install it");
    const { Compiler } = require("./compiler") as typeof import("./compiler");
    this.#compiler = new Compiler(this.project, this.#store, this.#cache.configFacts);
    this.#cache.configure(this.#compiler.settings, this.#compiler.facts);
    return this.#compiler;
  }
}
