// Caches a project's settings and type-checked files, with the file system observations that they depend on.
//
// A program can write files while it runs, so validating once at the start isn't enough. Each call of the compiler is a
// stage, which holds the observations that the call added. A stage is validated when its files are loaded, because that
// is when a run without a cache would have read the file system.

import { digest, readCache, writeCache } from "./disk-cache";
import { FileRecorder, isUpToDate, noObservations, type Observations } from "./recorder";
import type { Checked, Checker, Settings } from "./toolchain";

interface Stage {
  /** The files that were being loaded when the compiler was called. */
  roots: string[];
  observations: Observations;
  whyFull?: string;
}

interface Entry {
  config?: { settings: Settings; observations: Observations };
  stages: Stage[];
  /** A file depends on the observations of its own stage and of all earlier stages. */
  files: Record<string, Checked & { stage: number }>;
}

export class CheckedFiles {
  /** The files that this run has asked for, in order. */
  readonly loaded = new Set<string>();
  readonly #name: string;
  #entry: Entry = { stages: [], files: {} };
  #recorder?: FileRecorder;
  /** Stages already validated in this run. */
  readonly #validStages = new Set<Stage>();
  /** Files that were validated together with a file that imports them. */
  readonly #validFiles = new Set<string>();
  #changed = false;

  /** @param key Everything that the output depends on, apart from file contents. */
  constructor(key: unknown) {
    this.#name = digest(JSON.stringify(key));
    const stored: Entry | null = JSON.parse(readCache(this.#name)?.toString() ?? "null");
    if (stored?.config && this.#isUpToDate(stored.config.observations)) this.#entry = stored;
  }

  get settings(): Settings | undefined {
    return this.#entry.config?.settings;
  }

  get configObservations(): Observations | undefined {
    return this.#entry.config?.observations;
  }

  /** Takes the settings of a compiler that has just started. They are not stored if a file changed meanwhile. */
  configure(settings: Settings, { observations, isConsistent }: FileRecorder): void {
    // The compiler is about to read every file again, so every stage has to be validated again.
    this.#validStages.clear();
    const before = this.#entry.config;
    if (before && isConsistent && this.#isUpToDate(before.observations)) return;
    this.#dropStages();
    this.#entry.config = isConsistent ? { settings, observations } : undefined;
    this.#markChanged();
  }

  /** Why the last check was the full one instead of the sparse one, if it was. */
  get whyFull(): string | undefined {
    return this.#entry.stages.find(({ whyFull }) => whyFull)?.whyFull;
  }

  has(file: string): boolean {
    return file in this.#entry.files;
  }

  /** The cached code of a file that is being loaded. `source` is the digest of the file's current text. */
  get(file: string, source: string): string | undefined {
    this.loaded.add(file);
    const checked = this.#entry.files[file];
    if (checked?.source !== source) return undefined;
    if (!this.#validFiles.has(file) && !this.#validate(checked.stage + 1)) return undefined;
    return this.#serve(checked);
  }

  /** The recorder with which to compile a file after a cache miss. It is a new one if the file system has changed. */
  recorderFor(file: string, source: string): FileRecorder {
    const recorder = () =>
      (this.#recorder ??= new FileRecorder(this.#entry.stages.map(({ observations }) => observations)));
    const holds = !this.has(file) && this.#validate(this.#entry.stages.length) && recorder().isConsistent;
    if (!holds || (recorder().digestOf(file) ?? source) !== source) this.#dropStages();
    return recorder();
  }

  /** Runs the compiler as a new stage, and returns the code for `file`. */
  add(file: string, checker: Checker): string {
    const { stages, files } = this.#entry;
    const roots = [...new Set([...checker.include(this.loaded), file])];
    // The stage is added first, because the compiler keeps what it has read even if it then finds an error.
    const stage: Stage = { roots, observations: (checker.recorder.observations = noObservations()) };
    stages.push(stage);
    this.#validStages.add(stage);
    for (const [name, checked] of checker.check(file, (one) => this.has(one)))
      files[name] = { ...checked, stage: stages.length - 1 };
    stage.whyFull = checker.whyFull;
    this.#markChanged();
    return this.#serve(files[file]);
  }

  /** Writes any changes to disk. This also happens by itself when the program next yields. */
  save(): void {
    if (!this.#changed) return;
    this.#changed = false;
    if (this.#entry.config && this.#recorder?.isConsistent !== false) {
      writeCache(this.#name, JSON.stringify(this.#entry));
    }
  }

  #serve({ code, imports }: Checked): string {
    for (const file of imports) this.#validFiles.add(file);
    return code;
  }

  /** Whether the first `count` stages are up to date. If not, all stages are dropped. */
  #validate(count: number): boolean {
    for (const stage of this.#entry.stages.slice(0, count)) {
      if (this.#validStages.has(stage)) continue;
      if (!this.#isUpToDate(stage.observations)) {
        this.#dropStages();
        return false;
      }
      if (stage.roots.every((root) => this.loaded.has(root))) this.#validStages.add(stage);
    }
    return true;
  }

  #isUpToDate(observations: Observations): boolean {
    return isUpToDate(observations, () => this.#markChanged());
  }

  #dropStages(): void {
    this.#entry = { config: this.#entry.config, stages: [], files: {} };
    this.#recorder = undefined;
    this.#validFiles.clear();
  }

  #markChanged(): void {
    if (!this.#changed) queueMicrotask(() => this.save());
    this.#changed = true;
  }
}
