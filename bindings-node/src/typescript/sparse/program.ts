// A sparse program gives the type checker only the declarations that it accesses, and stubs for the rest.
// ARCHITECTURE.md explains why the result equals that of the full check.

import type * as ts from "typescript";

import type { Compiler } from "../compiler";
import { digest, readCache, writeCache } from "../disk-cache";
import type { Host } from "../host";
import { isUpToDate, type Observations } from "../recorder";
import { Files } from "./files";
import { FullCheckNeeded, Resolver } from "./graph";
import { Predictor } from "./predictor";
import { importsOnly, survey, type Survey } from "./survey";

/**
 * The sparse check relies on compiler internals, so it is limited to the versions that `make compare-checker` tests.
 */
const VERSIONS = /^5\.[3-9]\.\d+$/;

/**
 * Accessing a stub costs a new checker and a replay of earlier actions. Past these limits, the full check is cheaper.
 */
const MAX_ATTEMPTS = 16;
const MAX_REPLAYS = 200;

export class SparseProgram {
  /** The program of the last attempt. */
  program?: ts.Program;
  /** Why an attempt returned no result. */
  failure?: unknown;
  /**
   * The actions that have succeeded with the current roots. A new checker replays them, because the order of a union's
   * members depends on the order in which the checker first saw them.
   */
  history: ((program: ts.Program) => unknown)[] = [];
  readonly #resolver: Resolver;
  readonly #predictor: Predictor;
  readonly #entry: string;
  #roots: string[] = [];
  #files!: Files;
  #attempts = 0;
  #replays = 0;

  static supports({ ts }: Compiler): boolean {
    return VERSIONS.test(ts.version);
  }

  constructor(
    readonly compiler: Compiler,
    readonly host: Host,
  ) {
    this.#resolver = new Resolver(compiler, host.forCompiler);
    this.#entry = `surveys/${digest(JSON.stringify(compiler.project))}`;
    this.#predictor = new Predictor(host.recorder, `${this.#entry}-predictor`);
  }

  /**
   * Returns what `action` would return for the full program. If the action throws, or the full check is needed, this
   * returns undefined and the object must not be used again.
   *
   * @param roots May grow from call to call.
   */
  attempt<T>(roots: string[], action: (program: ts.Program) => T): T | undefined {
    try {
      if (roots.length !== this.#roots.length) this.#start(roots);
      for (let isFresh = false; ; isFresh = true) {
        if (isFresh) this.#restart();
        try {
          if (isFresh) this.history.forEach((earlier) => earlier(this.program!));
          const result = action(this.program!);
          if (this.#files.missed().size === 0) {
            if (!this.host.recorder.isConsistent) throw new FullCheckNeeded("a file has changed");
            this.history.push(action);
            return result;
          }
        } catch (error) {
          if (this.#files.missed().size === 0) throw error;
        }
      }
    } catch (error) {
      this.failure = error;
      return undefined;
    }
  }

  /** Stores the names that were needed, so that the next run starts with them. */
  save(): void {
    this.#predictor.save();
  }

  #start(roots: string[]): void {
    const { compiler, host } = this;
    // Only a run's first program is cached. Later programs add files that the run loads dynamically.
    const isFirst = this.#roots.length === 0;
    this.#roots = roots;
    this.history = [];
    const stamp = digest(JSON.stringify([compiler.settings.stamp, roots]));
    if (isFirst && this.#resume(stamp)) return;
    const fresh = survey(compiler, host, this.#resolver, roots);
    if (isFirst) this.#keep(stamp, fresh, host.recorder.allExcept(fresh.sources));
    this.#use(fresh);
  }

  /** Uses the stored survey, unless a dependency has changed or the program's imports have. */
  #resume(stamp: string): boolean {
    const stored = readCache(this.#entry, stamp)?.toString();
    if (!stored) return false;
    const [survey, observations]: [Survey, Observations] = JSON.parse(stored);
    let hasNewFingerprints = false;
    if (!isUpToDate(observations, () => (hasNewFingerprints = true))) return false;
    if (hasNewFingerprints) this.#keep(stamp, survey, observations);
    // Observations are validated in the order of recording, so the files that change most often are recorded first.
    for (const file of survey.sources) this.host.recorder.readFile(file);
    this.host.recorder.adopt(observations);
    try {
      this.#use(survey);
      return true;
    } catch (error) {
      if (error instanceof FullCheckNeeded) return false;
      throw error;
    }
  }

  #keep(stamp: string, survey: Survey, observations: Observations): void {
    if (this.host.recorder.isConsistent) writeCache(this.#entry, JSON.stringify([survey, observations]), stamp);
  }

  #use(survey: Survey): void {
    this.#predictor.predict(survey);
    this.#files = new Files(this.compiler, this.host, this.#resolver, this.#predictor, survey);
    this.#attempts = 0;
    this.#build();
  }

  #restart(): void {
    this.#predictor.predictAfter(this.#files.survey, this.#files.names, this.#files.missed());
    if ((this.#replays += this.history.length) > MAX_REPLAYS)
      throw new FullCheckNeeded("too much would be checked again");
    this.#build();
  }

  /** Makes a program and its checker, which may already access stubs when it merges the global declarations. */
  #build(): void {
    do {
      if (++this.#attempts > MAX_ATTEMPTS) throw new FullCheckNeeded("too many stubs were accessed");
      this.#files.reset();
      this.program = this.#assemble();
    } while (this.#files.missed().size > 0);
  }

  #assemble(): ts.Program {
    const { ts } = this.compiler;
    const files = this.#files;
    const { isolated, shape } = files.survey;
    const expected = new Set(files.survey.present);
    const graph = this.#resolver.graph(this.#roots, (name, how) => {
      if (name in isolated) return ts.createSourceFile(name, importsOnly(isolated[name]), how);
      if (!expected.has(name)) throw new FullCheckNeeded(`${name} is new`);
      return files.parse(name, how);
    });
    const { program } = graph;
    const present = program.getSourceFiles().filter(({ fileName }) => !(fileName in isolated));
    if (graph.shape(present) !== shape) throw new FullCheckNeeded("the program's imports have changed");
    if (present.some((file) => augmentsWithAlias(ts, file)))
      throw new FullCheckNeeded("an augmentation may create a cycle of re-exports");
    for (const { fileName } of present) files.prepare(fileName);

    // The checker gets files through these three methods, so it never sees an imports-only file.
    const { getSourceFile, getResolvedModule } = program as any;
    const canonical = this.host.forCompiler.getCanonicalFileName;
    const spellings = new Map(Object.keys(isolated).map((name) => [canonical(name), name]));
    Object.assign(program, {
      getSourceFiles: () => present,
      getSourceFile: (name: string) => {
        const spelling = spellings.get(canonical(name));
        return spelling ? files.open(spelling) : getSourceFile(name);
      },
      getResolvedModule: (file: ts.SourceFile, name: string, mode: ts.ResolutionMode) =>
        file.fileName in isolated
          ? this.#resolver.resolve(name, file.fileName, mode)
          : getResolvedModule(file, name, mode),
    });
    program.getTypeChecker();
    program.getSourceFiles = () => {
      throw new FullCheckNeeded("the checker wants every file");
    };
    return program;
  }
}

/** An export statement in an augmentation is an error, but one that takes effect if its file isn't checked. */
function augmentsWithAlias(compiler: typeof ts, file: ts.SourceFile): boolean {
  const { isExportDeclaration, isExportAssignment, isImportEqualsDeclaration, isStringLiteral } = compiler;
  const isAlias = (node: ts.Node) =>
    isExportDeclaration(node) || isExportAssignment(node) || isImportEqualsDeclaration(node);
  return (file as any).moduleAugmentations.some(
    (name: any) => isStringLiteral(name) && (name.parent as any).body?.statements.some(isAlias),
  );
}
