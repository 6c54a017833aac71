// A project's settings and type-checked files, kept with every fact about the file system that they rest on.
//
// A program can write files while it runs, so it isn't enough to look when the run starts. Each call of the compiler
// is a stage, which has the facts that were new to it. They are confirmed when a run without a cache would have
// learned them: when the stage's files are loaded.

import { type Facts, noFacts, stillTrue, Witness } from "./facts";
import { digest, type Store } from "./store";
import type { Checked, Settings } from "./toolchain";

interface Stage {
  /** The files whose loading made the compiler learn the facts. */
  roots: string[];
  facts: Facts;
}

interface Entry {
  config?: { settings: Settings; facts: Facts };
  stages: Stage[];
  /** A file rests on the facts of its stage and of all earlier ones. */
  files: Record<string, Checked & { stage: number }>;
}

export class Cache {
  /** The files that this run has asked for, in order. */
  readonly loaded = new Set<string>();
  readonly #store: Store;
  readonly #name: string;
  #entry: Entry = { stages: [], files: {} };
  #witness?: Witness;
  /** The stages whose facts this run is past learning. */
  readonly #passed = new Set<Stage>();
  /** The files that were confirmed along with one that imports them. */
  readonly #confirmed = new Set<string>();
  #changed = false;

  /** @param key Everything but files that the output depends on. */
  constructor(store: Store, key: unknown) {
    this.#store = store;
    this.#name = digest(JSON.stringify(key));
    const stored: Entry | null = JSON.parse(store.read(this.#name)?.toString() ?? "null");
    if (stored?.config && this.#holds(stored.config.facts)) this.#entry = stored;
  }

  get settings(): Settings | undefined {
    return this.#entry.config?.settings;
  }

  get configFacts(): Facts | undefined {
    return this.#entry.config?.facts;
  }

  /** Takes the settings of a compiler that has just started. Without `facts`, nothing is stored. */
  configure(settings: Settings, facts: Facts | undefined): void {
    // The compiler is about to read every file afresh, those of passed stages too.
    this.#passed.clear();
    const before = this.#entry.config;
    if (before && facts && this.#holds(before.facts)) return;
    this.#forget();
    this.#entry.config = facts && { settings, facts };
    this.#touch();
  }

  has(file: string): boolean {
    return file in this.#entry.files;
  }

  /** The code for a file that is being loaded, whose text has the digest `source`. */
  get(file: string, source: string): string | undefined {
    this.loaded.add(file);
    const checked = this.#entry.files[file];
    if (checked?.source !== source) return undefined;
    if (!this.#confirmed.has(file) && !this.#confirm(checked.stage + 1)) return undefined;
    return this.#serve(checked);
  }

  /** The witness for compiling a file that `get` lacks. It is a new one if the file system has changed. */
  witnessFor(file: string, source: string): Witness {
    const witness = () => (this.#witness ??= new Witness(this.#entry.stages.map(({ facts }) => facts)));
    const holds = !this.has(file) && this.#confirm(this.#entry.stages.length) && witness().isConsistent;
    if (!holds || (witness().digestOf(file) ?? source) !== source) this.#forget();
    return witness();
  }

  /** Runs the compiler as a new stage, and gives the code for `file`. */
  add(file: string, roots: string[], witness: Witness, compile: () => Map<string, Checked>): string {
    const { stages, files } = this.#entry;
    // The compiler remembers what it has read even if it finds an error.
    const stage = { roots: [...new Set([...roots, file])], facts: (witness.facts = noFacts()) };
    stages.push(stage);
    this.#passed.add(stage);
    for (const [name, checked] of compile()) files[name] = { ...checked, stage: stages.length - 1 };
    this.#touch();
    return this.#serve(files[file]);
  }

  /** Stores what has changed. Unless called sooner, this happens when the program next yields. */
  save(): void {
    if (!this.#changed) return;
    this.#changed = false;
    if (this.#entry.config && this.#witness?.isConsistent !== false) {
      this.#store.write(this.#name, JSON.stringify(this.#entry));
    }
  }

  #serve({ code, imports }: Checked): string {
    for (const file of imports) this.#confirmed.add(file);
    return code;
  }

  /** Whether the first `count` stages still hold. If not, all are forgotten. */
  #confirm(count: number): boolean {
    for (const stage of this.#entry.stages.slice(0, count)) {
      if (this.#passed.has(stage)) continue;
      if (!this.#holds(stage.facts)) {
        this.#forget();
        return false;
      }
      if (stage.roots.every((root) => this.loaded.has(root))) this.#passed.add(stage);
    }
    return true;
  }

  #holds(facts: Facts): boolean {
    return stillTrue(facts, () => this.#touch());
  }

  #forget(): void {
    this.#entry = { config: this.#entry.config, stages: [], files: {} };
    this.#witness = undefined;
    this.#confirmed.clear();
  }

  #touch(): void {
    if (!this.#changed) queueMicrotask(() => this.save());
    this.#changed = true;
  }
}
