// Predicts which declarations the compiler will access. A wrong prediction costs time, and never changes a result.

import { readCache, writeCache } from "../disk-cache";
import type { FileRecorder } from "../recorder";
import type { Survey } from "./survey";

/** The identifiers in a text, and the strings that could be module names. */
function wordsOf(text: string): string[] {
  return [...(text.match(/[\w$]+/g) ?? []), ...(text.match(/(?<=["'])[\w:/@.-]+(?=["'])/g) ?? [])];
}

/** Approximately the names that a declaration refers to. Comments and member names are left out. */
const references = (body: string) => wordsOf(body.replace(/\/\*[^]*?\*\/|\b\w+\??[:(]/g, " "));
/** The names that the compiler accesses when it merges a declaration: what that extends, and what it declares. */
const mergedNames = (body: string) =>
  wordsOf([body.slice(0, body.indexOf("{") + 1), ...(body.match(/^\s*(interface|namespace) \w+/gm) ?? [])].join());

export class Predictor {
  /** The names that the compiler has accessed, in this run or an earlier one. */
  readonly #needed: Set<string>;
  /** The words in the program's source, in this run or an earlier one. */
  readonly #written: Set<string>;
  readonly #likely = new Set<string>();
  #stored: number;

  constructor(
    readonly recorder: FileRecorder,
    readonly entry: string,
  ) {
    const [needed, written] = JSON.parse(readCache(entry)?.toString() ?? "[]");
    this.#needed = new Set(needed);
    this.#written = new Set(written);
    this.#stored = this.#needed.size + this.#written.size;
  }

  /** Whether declarations of this name are kept instead of being replaced by stubs. */
  readonly keepsBody = (name: string) => this.#needed.has(name) || this.#likely.has(name);
  readonly keepsReexport = (name: string) => this.#needed.has(name) || this.#written.has(name);

  add(name: string): void {
    this.#needed.add(name);
  }

  /** Predicts the words that are new in the program and, in the first run, the names that the compiler merges. */
  predict(survey: Survey): void {
    for (const file of survey.sources.filter((file) => !file.endsWith(".json"))) {
      for (const word of wordsOf(this.recorder.readFile(file) ?? "")) {
        if (!this.#written.has(word)) this.#likely.add(word);
        this.#written.add(word);
      }
    }
    if (this.#needed.size > 0) return;
    for (const name of survey.merged) this.#likely.add(name);
    this.#follow(survey, survey.present, new Set(survey.merged), mergedNames);
  }

  /** Predicts the names that the `missed` declarations refer to, since each would otherwise cost another restart. */
  predictAfter(survey: Survey, files: string[], missed: Set<string>): void {
    this.#follow(survey, files, this.#follow(survey, files, missed, references), references);
  }

  save(): void {
    const size = this.#needed.size + this.#written.size;
    if (size > this.#stored) writeCache(this.entry, JSON.stringify([[...this.#needed], [...this.#written]]));
    this.#stored = size;
  }

  /** Predicts the `words` in the declarations of `names`, and returns the new ones. */
  #follow(survey: Survey, files: string[], names: Set<string>, words: (body: string) => string[]): Set<string> {
    const found = new Set<string>();
    for (const file of files) {
      const bodies = survey.stubbable[file]?.bodies.filter(([name]) => names.has(name)) ?? [];
      const bytes = bodies.length > 0 ? this.recorder.readBytes(file) : undefined;
      for (const [, start, end] of bodies) {
        for (const word of words(bytes?.toString("utf8", start, end) ?? "")) if (!this.keepsBody(word)) found.add(word);
      }
    }
    for (const word of found) this.#likely.add(word);
    return found;
  }
}
