// Parses and binds the files of a sparse program, and tracks which stubs the checker has accessed.

import type * as ts from "typescript";

import type { Compiler } from "../compiler";
import type { Host, ParseOptions } from "../host";
import { FullCheckNeeded, type Resolver } from "./graph";
import type { Reexport } from "./outline";
import type { Predictor } from "./predictor";
import { applyStubs, type Place, watch } from "./stubs";
import type { Survey } from "./survey";

interface Parsed {
  file: ts.SourceFile;
  /** How many declarations and re-exports are replaced by stubs. */
  stubCount: number;
  /**
   * Whether a checker has accessed one of the stubs. That removes the stub's guard, so the file must be parsed again.
   */
  wasAccessed?: boolean;
  reexports: Reexport[];
  /** The ranges whose symbols aren't guarded yet. */
  places?: Place[];
}

export class Files {
  /** The names whose stubs the current checker has accessed. */
  readonly #missed = new Set<string>();
  /** The isolated files that the current checker has asked for. */
  readonly #opened = new Map<string, Parsed>();
  readonly #parsed = new Map<string, Parsed>();

  constructor(
    readonly compiler: Compiler,
    readonly host: Host,
    readonly resolver: Resolver,
    readonly predictor: Predictor,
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

  /** The names for which the current checker needed the real declaration and got a stub. */
  missed(): Set<string> {
    for (const { reexports } of this.#opened.values()) {
      for (const { names } of reexports.filter((one) => this.#isMerged(one))) {
        for (const name of names) this.#onAccess(name, true);
      }
    }
    return this.#missed;
  }

  parse(name: string, how: ParseOptions, reexports: Reexport[] = []): ts.SourceFile | undefined {
    const known = this.#current(name, reexports);
    if (known) return known.file;
    const { ts } = this.compiler;
    const bodies = this.survey.stubbable[name]?.bodies;
    const bytes = bodies && this.host.recorder.readBytes(name);
    if (bodies && !(bytes && this.host.recorder.isConsistent)) throw new FullCheckNeeded(`${name} has changed`);
    const stubbed = bytes && applyStubs(bytes, { bodies, reexports }, this.predictor.keepsBody);
    // A declaration file's comments have no bearing on its types.
    const terse = { ...(how as ts.CreateSourceFileOptions), jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
    const file = stubbed
      ? ts.createSourceFile(name, stubbed.text, terse)
      : this.host.forCompiler.getSourceFile(name, how);
    if (file)
      this.#parsed.set(name, { file, stubCount: this.#stubCount(name, reexports), reexports, places: stubbed?.places });
    return file;
  }

  /** Binds a parsed file and guards its stubs. This must happen before any checker sees the file. */
  prepare(name: string): void {
    const { ts, options } = this.compiler;
    const parsed = this.#parsed.get(name)!;
    (ts as any).bindSourceFile(parsed.file, options);
    if (!parsed.places) return;
    const { parseDiagnostics, bindDiagnostics } = parsed.file as any;
    if (parseDiagnostics.length + bindDiagnostics.length > 0) throw new FullCheckNeeded(`${name} has an error`);
    watch(ts, parsed.file, parsed.places, (word, wasStub) => {
      this.#onAccess(word, wasStub);
      parsed.wasAccessed ||= wasStub;
    });
    parsed.places = undefined;
  }

  /** An isolated file, ready for the checker. */
  open(name: string): ts.SourceFile {
    if (!this.#opened.has(name)) {
      const canStub = (one: Reexport) => !one.names.some(this.predictor.keepsReexport) && !this.#isMerged(one);
      const reexports = this.survey.stubbable[name]?.reexports.filter(canStub) ?? [];
      if (!this.#current(name, reexports)) this.resolver.setUp(name, (_, how) => this.parse(name, how, reexports));
      const parsed = this.#current(name, reexports);
      if (!parsed) throw new FullCheckNeeded(`${name} is gone`);
      this.prepare(name);
      this.#opened.set(name, parsed);
    }
    return this.#opened.get(name)!.file;
  }

  #onAccess(name: string, wasStub: boolean): void {
    this.predictor.add(name);
    if (wasStub) this.#missed.add(name);
  }

  #stubCount(name: string, reexports: Reexport[]): number {
    const bodies = this.survey.stubbable[name]?.bodies ?? [];
    return bodies.filter(([name]) => !this.predictor.keepsBody(name)).length + reexports.length;
  }

  #current(name: string, reexports: Reexport[]): Parsed | undefined {
    const parsed = this.#parsed.get(name);
    return parsed && !parsed.wasAccessed && parsed.stubCount === this.#stubCount(name, reexports) ? parsed : undefined;
  }

  /**
   * Whether the checker has merged a declaration into a re-exported name, which may have made an interface a value too.
   */
  #isMerged({ from, names }: Reexport): boolean {
    const module = (this.#parsed.get(from)?.file as any)?.symbol;
    return Boolean(module && (module.mergeId || names.some((name) => module.exports.get(name)?.mergeId)));
  }
}
