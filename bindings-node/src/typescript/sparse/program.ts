// A sparse program gives the type checker only the declarations that it accesses, and stubs for the rest.
// ARCHITECTURE.md explains why the result equals that of the full check.

import type * as ts from "typescript";

import { digest, readCache, writeCache } from "../disk-cache";
import { isUpToDate, type Observations } from "../recorder";
import { Files } from "./files";
import { FullCheckNeeded, originalOf, Resolver, type Setup } from "./graph";
import { Predictor } from "./predictor";
import { importsOnly, survey, type Survey } from "./survey";
import { Texts } from "./texts";
import { withoutTurbofan } from "./turbofan";

/**
 * The sparse check relies on compiler internals, so it is limited to the versions that `make compare-checker` tests.
 */
const VERSIONS = /^(5\.[3-9]|6\.0)\.\d+$/;

/**
 * Accessing a stub costs a new checker and a replay of earlier actions. Past these limits, the full check is cheaper.
 */
const MAX_ATTEMPTS = 16;
const MAX_REPLAYS = 200;

/** A run has a new program for each file that it loads from outside the last one, such as a linked package's. */
const MAX_STORED_SURVEYS = 16;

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
  readonly #files: Files;
  #surveys = 0;
  #attempts = 0;
  #replays = 0;

  /** Why no program of this compiler can be sparse, if none can. */
  static whyUnsupported({ version }: typeof ts, options: ts.CompilerOptions): string | undefined {
    if (!VERSIONS.test(version)) return `the project has TypeScript ${version}, and not one of 5.3 to 6.0`;
    return options.stableTypeOrdering ? "`stableTypeOrdering` needs the order of all files" : undefined;
  }

  constructor(readonly setup: Setup) {
    this.#resolver = new Resolver(setup);
    this.#entry = `surveys/${digest(JSON.stringify(setup.project))}`;
    const texts = new Texts(setup.recorder, `${this.#entry}-texts`);
    this.#predictor = new Predictor(setup.recorder, texts, `${this.#entry}-predictor`);
    this.#files = new Files(setup, this.#resolver, this.#predictor, texts);
  }

  /**
   * Returns what `action` would return for the full program. If the action throws, or the full check is needed, this
   * returns undefined and the object must not be used again.
   *
   * @param roots May grow from call to call.
   */
  attempt<T>(roots: string[], action: (program: ts.Program) => T): T | undefined {
    return withoutTurbofan(() => this.#attempt(roots, action));
  }

  #attempt<T>(roots: string[], action: (program: ts.Program) => T): T | undefined {
    try {
      if (roots.length !== this.#roots.length) this.#start(roots);
      for (let isFresh = false; ; isFresh = true) {
        if (isFresh) this.#restart();
        try {
          if (isFresh) this.history.forEach((earlier) => earlier(this.program!));
          const result = action(this.program!);
          if (this.#files.missed().size === 0) {
            if (!this.setup.recorder.isConsistent)
              throw new FullCheckNeeded("a file changed while it was being checked");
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

  /** Why `attempt` returned no result, unless its action threw. */
  get reason(): string | undefined {
    return this.failure instanceof FullCheckNeeded ? this.failure.message : undefined;
  }

  /** Stores what was needed, so that the next run starts with it. */
  save(): void {
    this.#files.save();
  }

  #start(roots: string[]): void {
    this.#roots = roots;
    this.history = [];
    const stamp = digest(JSON.stringify([this.setup.stamp, roots]));
    const entry = ++this.#surveys <= MAX_STORED_SURVEYS ? `${this.#entry}-${roots.length}` : undefined;
    if (entry && this.#resume(entry, stamp)) return;
    const fresh = survey(this.#resolver, roots);
    if (entry) this.#keep(entry, stamp, fresh, this.setup.recorder.allExcept(fresh.sources));
    this.#use(fresh);
  }

  /** Uses the stored survey, unless a dependency has changed or the program's imports have. */
  #resume(entry: string, stamp: string): boolean {
    const stored = readCache(entry, stamp)?.toString();
    if (!stored) return false;
    const [survey, observations]: [Survey, Observations] = JSON.parse(stored);
    let hasNewFingerprints = false;
    if (!isUpToDate(observations, () => (hasNewFingerprints = true))) return false;
    if (hasNewFingerprints) this.#keep(entry, stamp, survey, observations);
    // Observations are validated in the order of recording, so the files that change most often are recorded first.
    for (const file of survey.sources) this.setup.recorder.readFile(file);
    this.setup.recorder.adopt(observations);
    try {
      this.#use(survey);
      return true;
    } catch (error) {
      if (error instanceof FullCheckNeeded) return false;
      throw error;
    }
  }

  #keep(entry: string, stamp: string, survey: Survey, observations: Observations): void {
    if (this.setup.recorder.isConsistent) writeCache(entry, JSON.stringify([survey, observations]), stamp);
  }

  #use(survey: Survey): void {
    this.#predictor.predict(survey);
    this.#files.survey = survey;
    this.#attempts = 0;
    this.#build();
  }

  #restart(): void {
    this.#predictor.predictAfter(this.#files.missed(), this.#files.withStubs);
    if ((this.#replays += this.history.length) > MAX_REPLAYS)
      throw new FullCheckNeeded("too many files had to be checked again with more declarations");
    this.#build();
  }

  /** Makes a program and its checker, which may already access stubs when it merges the global declarations. */
  #build(): void {
    do {
      if (++this.#attempts > MAX_ATTEMPTS)
        throw new FullCheckNeeded(`the check started ${MAX_ATTEMPTS} times and still needed more declarations`);
      this.#files.reset();
      this.program = this.#assemble();
    } while (this.#files.missed().size > 0);
  }

  #assemble(): ts.Program {
    const { ts, host } = this.setup;
    const files = this.#files;
    const { isolated, originals, shape } = files.survey;
    const expected = new Set(files.survey.present);
    const graph = this.#resolver.graph(this.#roots, (name, how) => {
      if (name in isolated) return ts.createSourceFile(name, importsOnly(isolated[name]), how);
      if (!expected.has(name)) throw new FullCheckNeeded(`${name} entered the program unexpectedly`);
      return files.parse(name, how);
    });
    const { program } = graph;
    const present = program.getSourceFiles().filter(({ fileName }) => !(fileName in isolated));
    if (graph.shape(present) !== shape)
      throw new FullCheckNeeded("leaving out unused files would change the order of the others");
    const aliasing = present.find((file) => augmentsWithAlias(ts, file));
    if (aliasing) throw new FullCheckNeeded(`${aliasing.fileName} has a re-export inside \`declare module\``);
    for (const file of present) if (!originalOf(file)) files.prepare(file.fileName);

    // The checker gets files through these three methods, so it never sees an imports-only file.
    const { getSourceFile, getResolvedModule } = program as any;
    const canonical = host.getCanonicalFileName;
    const spellings = new Map(Object.keys(isolated).map((name) => [canonical(name), originals[name] ?? name]));
    Object.assign(program, {
      getSourceFiles: () => present,
      getSourceFile: (name: string) => {
        const spelling = spellings.get(canonical(name));
        return spelling ? files.open(spelling) : getSourceFile(name);
      },
      getResolvedModule: (file: ts.SourceFile, name: string, mode: ts.ResolutionMode) =>
        file.fileName in isolated
          ? this.#resolver.resolve([name], [mode], file)[0]
          : getResolvedModule(file, name, mode),
    });
    program.getTypeChecker();
    program.getSourceFiles = () => {
      throw new FullCheckNeeded("the compiler asked for all files");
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
