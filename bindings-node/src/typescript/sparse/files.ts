// The files of a sparse program: parsed with stand-ins, bound, and watched.

import type * as ts from "typescript";

import type { Compiler } from "../compiler";
import type { Host, ParseOptions } from "../host";
import { fold, type Place, watch } from "./folding";
import { Doubt, type Resolver } from "./graph";
import type { Needs } from "./needs";
import type { Reexport } from "./outline";
import type { Survey } from "./survey";

interface Parsed {
  file: ts.SourceFile;
  /** How many of its parts are folded. */
  folds: number;
  /** Whether a checker has met one of its stand-ins, which is then no longer guarded. */
  isSpent?: boolean;
  reexports: Reexport[];
  /** Those that aren't watched yet. */
  places?: Place[];
}

export class Files {
  /** The names whose stand-ins the present checker has met. */
  readonly #missed = new Set<string>();
  /** The isolated files that the present checker has asked for. */
  readonly #opened = new Map<string, Parsed>();
  readonly #parsed = new Map<string, Parsed>();

  constructor(
    readonly compiler: Compiler,
    readonly host: Host,
    readonly resolver: Resolver,
    readonly needs: Needs,
    readonly survey: Survey,
  ) {}

  get names(): string[] {
    return [...this.#parsed.keys()];
  }

  /** Starts over for a new checker. */
  reset(): void {
    this.#missed.clear();
    this.#opened.clear();
  }

  /** The names for which the present checker would have needed more than a stand-in. */
  missed(): Set<string> {
    for (const { reexports } of this.#opened.values()) {
      for (const { names } of reexports.filter((one) => this.#isMerged(one))) {
        for (const name of names) this.#hear(name, true);
      }
    }
    return this.#missed;
  }

  parse(name: string, how: ParseOptions, reexports: Reexport[] = []): ts.SourceFile | undefined {
    const known = this.#current(name, reexports);
    if (known) return known.file;
    const { ts } = this.compiler;
    const bodies = this.survey.foldable[name]?.bodies;
    const bytes = bodies && this.host.witness.readBytes(name);
    if (bodies && !(bytes && this.host.witness.isConsistent)) throw new Doubt(`${name} has changed`);
    const folded = bytes && fold(bytes, { bodies, reexports }, this.needs.keepsBody);
    // A declaration file's comments have no bearing on its types.
    const terse = { ...(how as ts.CreateSourceFileOptions), jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
    const file = folded
      ? ts.createSourceFile(name, folded.text, terse)
      : this.host.forCompiler.getSourceFile(name, how);
    if (file) this.#parsed.set(name, { file, folds: this.#folds(name, reexports), reexports, places: folded?.places });
    return file;
  }

  /** Binds a parsed file and guards its stand-ins. No checker may see it before. */
  prepare(name: string): void {
    const { ts, options } = this.compiler;
    const parsed = this.#parsed.get(name)!;
    (ts as any).bindSourceFile(parsed.file, options);
    if (!parsed.places) return;
    const { parseDiagnostics, bindDiagnostics } = parsed.file as any;
    if (parseDiagnostics.length + bindDiagnostics.length > 0) throw new Doubt(`${name} has an error`);
    watch(ts, parsed.file, parsed.places, (word, wasFolded) => {
      this.#hear(word, wasFolded);
      parsed.isSpent ||= wasFolded;
    });
    parsed.places = undefined;
  }

  /** An isolated file, ready for the checker. */
  open(name: string): ts.SourceFile {
    if (!this.#opened.has(name)) {
      const canFold = (one: Reexport) => !one.names.some(this.needs.keepsReexport) && !this.#isMerged(one);
      const reexports = this.survey.foldable[name]?.reexports.filter(canFold) ?? [];
      if (!this.#current(name, reexports)) this.resolver.setUp(name, (_, how) => this.parse(name, how, reexports));
      const parsed = this.#current(name, reexports);
      if (!parsed) throw new Doubt(`${name} is gone`);
      this.prepare(name);
      this.#opened.set(name, parsed);
    }
    return this.#opened.get(name)!.file;
  }

  #hear(name: string, wasFolded: boolean): void {
    this.needs.add(name);
    if (wasFolded) this.#missed.add(name);
  }

  #folds(name: string, reexports: Reexport[]): number {
    const bodies = this.survey.foldable[name]?.bodies ?? [];
    return bodies.filter(([name]) => !this.needs.keepsBody(name)).length + reexports.length;
  }

  #current(name: string, reexports: Reexport[]): Parsed | undefined {
    const parsed = this.#parsed.get(name);
    return parsed && !parsed.isSpent && parsed.folds === this.#folds(name, reexports) ? parsed : undefined;
  }

  /** Whether the checker has added to what is re-exported, which may have made a value of an interface. */
  #isMerged({ from, names }: Reexport): boolean {
    const module = (this.#parsed.get(from)?.file as any)?.symbol;
    return Boolean(module && (module.mergeId || names.some((name) => module.exports.get(name)?.mergeId)));
  }
}
