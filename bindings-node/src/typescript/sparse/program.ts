// A program whose checker is given only the declarations that it asks for. ARCHITECTURE.md says why that is exact.

import type * as ts from "typescript";

import type { Compiler } from "../compiler";
import { type Facts, stillTrue } from "../facts";
import type { Host } from "../host";
import { digest, FORMAT, type Store } from "../store";
import { Files } from "./files";
import { Doubt, Resolver } from "./graph";
import { Needs } from "./needs";
import { skeleton, survey, type Survey } from "./survey";

/** The compilers whose workings this rests on, and which `make compare-checker` holds it against. */
const VERSIONS = /^5\.[3-9]\.\d+$/;

/** Meeting a stand-in costs a new checker, and all earlier actions again. Past these, the whole program is cheaper. */
const MOST_ATTEMPTS = 16;
const MOST_REPEATS = 200;

export class SparseProgram {
  /** The program of the last attempt. */
  program?: ts.Program;
  /** Why an attempt gave nothing. */
  doubt?: unknown;
  /**
   * The actions that have succeeded with the present roots. Whichever checker takes over repeats them, since the order
   * of a union's members is that in which its checker first met them.
   */
  history: ((program: ts.Program) => unknown)[] = [];
  readonly #resolver: Resolver;
  readonly #needs: Needs;
  readonly #entry: string;
  #roots: string[] = [];
  #files!: Files;
  #attempts = 0;
  #repeats = 0;

  static suits({ ts }: Compiler): boolean {
    return VERSIONS.test(ts.version);
  }

  constructor(
    readonly compiler: Compiler,
    readonly host: Host,
    readonly store: Store,
  ) {
    this.#resolver = new Resolver(compiler, host.forCompiler);
    this.#entry = `surveys/${digest(JSON.stringify(compiler.project))}`;
    this.#needs = new Needs(host.witness, store, `${this.#entry}-needs`);
  }

  /**
   * What `action` would give for the whole program. If it throws, or if that is in doubt, there is no result, and this
   * object is of no further use.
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
            if (!this.host.witness.isConsistent) throw new Doubt("a file has changed");
            this.history.push(action);
            return result;
          }
        } catch (error) {
          if (this.#files.missed().size === 0) throw error;
        }
      }
    } catch (error) {
      this.doubt = error;
      return undefined;
    }
  }

  /** Stores the names that were needed, so that the next run starts with them. */
  save(): void {
    this.#needs.save();
  }

  #start(roots: string[]): void {
    const { compiler, host } = this;
    // Only a run's first program is stored. The others add a file that the run loads later.
    const isFirst = this.#roots.length === 0;
    this.#roots = roots;
    this.history = [];
    const stamp = digest(JSON.stringify([FORMAT, compiler.settings.stamp, roots]));
    if (isFirst && this.#resume(stamp)) return;
    const fresh = survey(compiler, host, this.#resolver, roots);
    if (isFirst) this.#keep(stamp, fresh, host.witness.allBut(fresh.sources));
    this.#use(fresh);
  }

  /** Uses the stored survey, unless a dependency has changed or the program's imports have. */
  #resume(stamp: string): boolean {
    const stored = this.store.read(this.#entry, stamp)?.toString();
    if (!stored) return false;
    const [survey, facts]: [Survey, Facts] = JSON.parse(stored);
    let hasImproved = false;
    if (!stillTrue(facts, () => (hasImproved = true))) return false;
    if (hasImproved) this.#keep(stamp, survey, facts);
    // Facts are confirmed in the order of learning, and these are the likeliest to change.
    for (const file of survey.sources) this.host.witness.read(file);
    this.host.witness.adopt(facts);
    try {
      this.#use(survey);
      return true;
    } catch (error) {
      if (error instanceof Doubt) return false;
      throw error;
    }
  }

  #keep(stamp: string, survey: Survey, facts: Facts): void {
    if (this.host.witness.isConsistent) this.store.write(this.#entry, JSON.stringify([survey, facts]), stamp);
  }

  #use(survey: Survey): void {
    this.#needs.expect(survey);
    this.#files = new Files(this.compiler, this.host, this.#resolver, this.#needs, survey);
    this.#attempts = 0;
    this.#build();
  }

  #restart(): void {
    this.#needs.expectAfter(this.#files.survey, this.#files.names, this.#files.missed());
    if ((this.#repeats += this.history.length) > MOST_REPEATS) throw new Doubt("too much would be checked again");
    this.#build();
  }

  /** Makes a program and its checker, which may already meet stand-ins when it merges the global declarations. */
  #build(): void {
    do {
      if (++this.#attempts > MOST_ATTEMPTS) throw new Doubt("the program needs too much");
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
      if (name in isolated) return ts.createSourceFile(name, skeleton(isolated[name]), how);
      if (!expected.has(name)) throw new Doubt(`${name} is new`);
      return files.parse(name, how);
    });
    const { program } = graph;
    const present = program.getSourceFiles().filter(({ fileName }) => !(fileName in isolated));
    if (graph.shape(present) !== shape) throw new Doubt("the program's imports have changed");
    if (present.some((file) => augmentsWithAlias(ts, file))) throw new Doubt("an augmentation may close a circle");
    for (const { fileName } of present) files.prepare(fileName);

    // The checker comes to files through these three methods, and so never sees a skeleton.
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
      throw new Doubt("the checker wants every file");
    };
    return program;
  }
}

/** An export statement in an augmentation is an error only where it is checked, and takes effect anyway. */
function augmentsWithAlias(compiler: typeof ts, file: ts.SourceFile): boolean {
  const { isExportDeclaration, isExportAssignment, isImportEqualsDeclaration, isStringLiteral } = compiler;
  const isAlias = (node: ts.Node) =>
    isExportDeclaration(node) || isExportAssignment(node) || isImportEqualsDeclaration(node);
  return (file as any).moduleAugmentations.some(
    (name: any) => isStringLiteral(name) && (name.parent as any).body?.statements.some(isAlias),
  );
}
