// Parses and binds the files of a sparse program, and tracks which stubs the checker has accessed.

import type * as ts from "typescript";

import type { ParseOptions } from "../host";
import { FullCheckNeeded, type Resolver, type Setup } from "./graph";
import type { Predictor } from "./predictor";
import { type Place, satisfies, type Selection, watch } from "./stubs";
import type { Survey } from "./survey";
import type { Texts } from "./texts";

interface Parsed {
  file: ts.SourceFile;
  places: Place[];
  isGuarded?: boolean;
  /**
   * Whether a checker has accessed one of the stubs. That removes the stub's guard, so the file must be parsed again.
   */
  wasAccessed?: boolean;
}

export class Files {
  survey!: Survey;
  /** The names whose stubs the current checker has accessed. */
  readonly #missed = new Set<string>();
  /** The isolated files that the current checker has asked for. */
  readonly #opened = new Map<string, Parsed>();
  readonly #parsed = new Map<string, Parsed>();

  constructor(
    readonly setup: Setup,
    readonly resolver: Resolver,
    readonly predictor: Predictor,
    readonly texts: Texts,
  ) {}

  /** The parsed files that have a stub for the body of one of these `names`. */
  readonly withStubs = (names: Set<string>): string[] => {
    const has = ({ kind, names: [name], inner }: Place): boolean =>
      kind === "body" ? names.has(name) : (inner?.some(has) ?? false);
    return [...this.#parsed].filter(([, { places }]) => places.some(has)).map(([name]) => name);
  };

  /** Starts over for a new checker. */
  reset(): void {
    this.#missed.clear();
    this.#opened.clear();
  }

  /** The names for which the current checker needed the real declaration and got a stub. */
  missed(): Set<string> {
    for (const [file, { places }] of this.#opened) {
      for (const { names, offset } of places) {
        if (offset !== undefined && !this.#canStub(file, names, offset))
          names.forEach((name) => this.#onAccess(name, true));
      }
    }
    return this.#missed;
  }

  parse(name: string, how: ParseOptions): ts.SourceFile | undefined {
    const known = this.#current(name);
    if (known) return known.file;
    const { ts, host } = this.setup;
    const stubbed = this.texts.get(name, this.#selection(name));
    // A declaration file's comments have no bearing on its types.
    const terse = { ...(how as ts.CreateSourceFileOptions), jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
    const file = stubbed ? ts.createSourceFile(name, stubbed.text, terse) : host.getSourceFile(name, how);
    if (file) this.#parsed.set(name, { file, places: stubbed?.places ?? [] });
    return file;
  }

  /** Binds a parsed file and guards its stubs. This must happen before any checker sees the file. */
  prepare(name: string): void {
    const { ts, options } = this.setup;
    const parsed = this.#parsed.get(name)!;
    (ts as any).bindSourceFile(parsed.file, options);
    if (parsed.isGuarded || parsed.places.length === 0) return;
    const { parseDiagnostics, bindDiagnostics } = parsed.file as any;
    if (parseDiagnostics.length + bindDiagnostics.length > 0) throw new FullCheckNeeded(`${name} has an error`);
    watch(ts, parsed.file, parsed.places, (word, wasStub, outer) => {
      this.#onAccess(word, wasStub, outer);
      parsed.wasAccessed ||= wasStub;
    });
    parsed.isGuarded = true;
  }

  /** An isolated file, ready for the checker. */
  open(name: string): ts.SourceFile {
    if (!this.#opened.has(name)) {
      // A file has `imports` once the compiler has set it up.
      if (!(this.#current(name)?.file as any)?.imports) {
        this.#parsed.delete(name);
        this.resolver.setUp(name, (_, how) => this.parse(name, how));
      }
      const parsed = this.#parsed.get(name);
      if (!parsed) throw new FullCheckNeeded(`${name} can't be read`);
      this.prepare(name);
      this.#opened.set(name, parsed);
    }
    return this.#opened.get(name)!.file;
  }

  /** Stores what the checker has needed, so that the next run starts with just that. */
  save(): void {
    this.predictor.save();
    this.texts.save((file) => ({ ...this.#selection(file), keepsBody: this.predictor.isNeeded }));
  }

  #onAccess(name: string, wasStub: boolean, outer?: string): void {
    this.predictor.add(name, wasStub, outer);
    if (wasStub) this.#missed.add(name);
  }

  #selection(file: string): Selection {
    return {
      keepsBody: this.predictor.keepsBody,
      keepsReexport: (names, offset) => names.some(this.predictor.keepsReexport) || !this.#canStub(file, names, offset),
    };
  }

  #current(name: string): Parsed | undefined {
    const parsed = this.#parsed.get(name);
    return parsed && !parsed.wasAccessed && satisfies(parsed.places, this.#selection(name)) ? parsed : undefined;
  }

  /**
   * Whether the survey allows a stub for a re-export, and the checker has merged no declaration into its `names`. That
   * may have made an interface a value too.
   */
  #canStub(file: string, names: string[], offset: number): boolean {
    const from = this.survey.reexports[file]?.[offset];
    if (from === undefined) return false;
    const module = (this.#parsed.get(from)?.file as any)?.symbol;
    return !module || !(module.mergeId || names.some((name) => module.exports.get(name)?.mergeId));
  }
}
