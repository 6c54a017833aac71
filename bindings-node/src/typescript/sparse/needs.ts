// Foretells which names the compiler will look into. A wrong forecast costs time, and changes no result.

import type { Witness } from "../facts";
import type { Store } from "../store";
import type { Survey } from "./survey";

/** The names in a text, and the modules that it may name. */
function wordsOf(text: string): string[] {
  return [...(text.match(/[\w$]+/g) ?? []), ...(text.match(/(?<=["'])[\w:/@.-]+(?=["'])/g) ?? [])];
}

/** The names that a body refers to, more or less: no comments, and no names of members. */
const references = (body: string) => wordsOf(body.replace(/\/\*[^]*?\*\/|\b\w+\??[:(]/g, " "));
/** The names that merging a body brings into play: what it extends, and what it declares. */
const companions = (body: string) =>
  wordsOf([body.slice(0, body.indexOf("{") + 1), ...(body.match(/^\s*(interface|namespace) \w+/gm) ?? [])].join());

export class Needs {
  /** The names that the compiler has looked into, in this run or an earlier one. */
  readonly #needed: Set<string>;
  /** The words that the program has or had. */
  readonly #written: Set<string>;
  readonly #likely = new Set<string>();
  #stored: number;

  constructor(
    readonly witness: Witness,
    readonly store: Store,
    readonly entry: string,
  ) {
    const [needed, written] = JSON.parse(store.read(entry)?.toString() ?? "[]");
    this.#needed = new Set(needed);
    this.#written = new Set(written);
    this.#stored = this.#needed.size + this.#written.size;
  }

  /** Whether a body of this name is to be left as it is. */
  readonly keepsBody = (name: string) => this.#needed.has(name) || this.#likely.has(name);
  readonly keepsReexport = (name: string) => this.#needed.has(name) || this.#written.has(name);

  add(name: string): void {
    this.#needed.add(name);
  }

  /** Expects the words that are new in the program and, the first time, what the compiler merges. */
  expect(survey: Survey): void {
    for (const file of survey.sources.filter((file) => !file.endsWith(".json"))) {
      for (const word of wordsOf(this.witness.read(file) ?? "")) {
        if (!this.#written.has(word)) this.#likely.add(word);
        this.#written.add(word);
      }
    }
    if (this.#needed.size > 0) return;
    for (const name of survey.merged) this.#likely.add(name);
    this.#follow(survey, survey.present, new Set(survey.merged), companions);
  }

  /** A body that was missed leads on to others, and each step would otherwise cost an attempt. */
  expectAfter(survey: Survey, files: string[], missed: Set<string>): void {
    this.#follow(survey, files, this.#follow(survey, files, missed, references), references);
  }

  save(): void {
    const size = this.#needed.size + this.#written.size;
    if (size > this.#stored) this.store.write(this.entry, JSON.stringify([[...this.#needed], [...this.#written]]));
    this.#stored = size;
  }

  /** Expects the `words` of the bodies that have one of the `names`, and gives those that are new. */
  #follow(survey: Survey, files: string[], names: Set<string>, words: (body: string) => string[]): Set<string> {
    const found = new Set<string>();
    for (const file of files) {
      const bodies = survey.foldable[file]?.bodies.filter(([name]) => names.has(name)) ?? [];
      const bytes = bodies.length > 0 ? this.witness.readBytes(file) : undefined;
      for (const [, start, end] of bodies) {
        for (const word of words(bytes?.toString("utf8", start, end) ?? "")) if (!this.keepsBody(word)) found.add(word);
      }
    }
    for (const word of found) this.#likely.add(word);
    return found;
  }
}
