// Makes the texts with stubs that a sparse program parses, and caches them so that the next run needs no outline.

import { existsSync } from "node:fs";

import { readCache, writeCache } from "../disk-cache";
import type { FileRecorder } from "../recorder";
import { FullCheckNeeded } from "./graph";
import { DECLARATIONS, type Outline, outline } from "./outline";
import { applyStubs, satisfies, type Selection, type Stubbed } from "./stubs";

/** TypeScript's ECMAScript libraries. Nearly every check needs much of them, so they get no stubs. */
const LANGUAGE = /\/lib\.(es|decorators)[^/]*$/;

interface Outlined {
  source: Buffer;
  outline: Outline;
}

export class Texts {
  /** By file, with the digest of the real text. */
  readonly #stored: Map<string, Stubbed & { digest: string }>;
  readonly #outlined = new Map<string, Outlined | undefined>();
  /** The files whose stored text was missing or had too little. */
  readonly #unsaved = new Set<string>();

  constructor(
    readonly recorder: FileRecorder,
    readonly entry: string,
  ) {
    this.#stored = new Map(JSON.parse(readCache(entry)?.toString() ?? "[]"));
  }

  /** A text that has at least what `selection` keeps. Only a declaration file without syntax errors has one. */
  get(file: string, selection: Selection): Stubbed | undefined {
    const stored = this.#stored.get(file);
    if (stored && stored.digest === this.recorder.digestOf(file) && satisfies(stored.places, selection)) return stored;
    const found = this.outlined(file);
    if (found) this.#unsaved.add(file);
    return found && applyStubs(found.source, found.outline, selection);
  }

  outlined(file: string): Outlined | undefined {
    if (!this.#outlined.has(file)) {
      const source = DECLARATIONS.test(file) ? this.recorder.readBytes(file) : undefined;
      if (!this.recorder.isConsistent) throw new FullCheckNeeded("a file changed while it was being checked");
      const found = source && outline(source, true);
      this.#outlined.set(file, found && { source, outline: LANGUAGE.test(file) ? { ...found, bodies: [] } : found });
    }
    return this.#outlined.get(file);
  }

  /** @param selectionOf What the next run is to start with. */
  save(selectionOf: (file: string) => Selection): void {
    if (this.#unsaved.size === 0 || !this.recorder.isConsistent) return;
    for (const file of this.#unsaved) {
      const { source, outline } = this.outlined(file)!;
      this.#stored.set(file, {
        ...applyStubs(source, outline, selectionOf(file)),
        digest: this.recorder.digestOf(file)!,
      });
    }
    this.#unsaved.clear();
    writeCache(this.entry, JSON.stringify([...this.#stored].filter(([file]) => existsSync(file))));
  }
}
