// Predicts which declarations the compiler will access. A wrong prediction costs time, and never changes a result.

import { readCache, writeCache } from "../disk-cache";
import type { FileRecorder } from "../recorder";
import type { Body } from "./outline";
import type { Survey } from "./survey";
import type { Texts } from "./texts";

const MAX_STEMS = 200;

/** The identifiers in a text, and the strings that could be module names. */
function wordsOf(text: string): string[] {
  return [...(text.match(/[\w$]+/g) ?? []), ...(text.match(/(?<=["'])[\w:/@.-]+(?=["'])/g) ?? [])];
}

/** Approximately the names that a declaration refers to. Comments and member names are left out. */
const references = (body: string) => wordsOf(body.replace(/\/\*[^]*?\*\/|\b\w+\??[:(]/g, " "));
/** The names that the compiler accesses when it merges a declaration: what that extends, and what it declares. */
const mergedNames = (body: string) =>
  wordsOf([body.slice(0, body.indexOf("{") + 1), ...(body.match(/^\s*(interface|namespace) \w+/gm) ?? [])].join());

/** The bodies of these `names`, at any depth. */
function bodiesOf(bodies: Body[], names: Set<string>): Body[] {
  return bodies.flatMap((body) => (names.has(body[0]) ? [body] : bodiesOf(body[4], names)));
}

export class Predictor {
  /** The names that the compiler has accessed, in this run or an earlier one. */
  readonly #needed: Set<string>;
  /** The words in the program's source, in this run or an earlier one. */
  readonly #written: Set<string>;
  readonly #likely = new Set<string>();
  /** Finds the program's new words in a longer name, since `Service` and `ingress` lead to `ServiceIngressRule`. */
  #newWords?: RegExp;
  #stored: number;

  constructor(
    readonly recorder: FileRecorder,
    readonly texts: Texts,
    readonly entry: string,
  ) {
    const [needed, written] = JSON.parse(readCache(entry)?.toString() ?? "[]");
    this.#needed = new Set(needed);
    this.#written = new Set(written);
    this.#stored = this.#needed.size + this.#written.size;
  }

  readonly isNeeded = (name: string) => this.#needed.has(name);

  /**
   * Whether declarations of this name are kept instead of being replaced by stubs. A namespace or module that no
   * earlier run has needed is kept whole.
   */
  readonly keepsBody = (name: string, outer?: string): boolean =>
    this.#needed.has(name) ||
    this.#likely.has(name) ||
    (outer !== undefined && (this.#likely.has(outer) || this.#newWords?.test(name) === true));

  readonly keepsReexport = (name: string) => this.#needed.has(name) || this.#written.has(name);

  /** Notes an access. After one to a stub, its whole namespace is kept for this run, to save further restarts. */
  add(name: string, wasStub: boolean, outer = name): void {
    this.#needed.add(name);
    if (wasStub) this.#likely.add(outer);
  }

  /** Predicts the words that are new in the program and, in the first run, the names that the compiler merges. */
  predict(survey: Survey): void {
    const sources = survey.sources.filter((file) => !file.endsWith(".json"));
    const words = new Set(sources.flatMap((file) => wordsOf(this.recorder.readFile(file) ?? "")));
    const fresh = [...words].filter((word) => !this.#written.has(word));
    for (const word of fresh) for (const set of [this.#likely, this.#written]) set.add(word);
    const stems = fresh.filter((word) => /^[a-z]{4,}$/i.test(word)).map((word) => word.replace(/s$/, ""));
    if (stems.length > 0) this.#newWords = new RegExp(stems.slice(0, MAX_STEMS).join("|"), "i");
    if (this.#needed.size > 0) return;
    for (const name of survey.merged) this.#likely.add(name);
    this.#follow(survey.present, new Set(survey.merged), mergedNames);
  }

  /** Predicts the names that the `missed` declarations refer to, since each would otherwise cost another restart. */
  predictAfter(missed: Set<string>, filesWith: (names: Set<string>) => string[]): void {
    const found = this.#follow(filesWith(missed), missed, references);
    this.#follow(filesWith(found), found, references);
  }

  save(): void {
    const size = this.#needed.size + this.#written.size;
    if (size > this.#stored) writeCache(this.entry, JSON.stringify([[...this.#needed], [...this.#written]]));
    this.#stored = size;
  }

  /** Predicts the `words` in the declarations of `names`, and returns the new ones. */
  #follow(files: string[], names: Set<string>, words: (body: string) => string[]): Set<string> {
    const found = new Set<string>();
    for (const file of files) {
      const { source, outline } = this.texts.outlined(file) ?? {};
      for (const [, start, end] of bodiesOf(outline?.bodies ?? [], names)) {
        for (const word of words(source!.toString("utf8", start, end))) if (!this.keepsBody(word)) found.add(word);
      }
    }
    for (const word of found) this.#likely.add(word);
    return found;
  }
}
