// A program's TypeScript: where its settings come from, and its compiled files.

import { existsSync } from "node:fs";
import * as path from "node:path";

import { RunError } from "../errors";
import { officialRequire } from "../official";
import { Cache, type Compiled, type Loading } from "./cache";
import type { Compiler } from "./compiler";

/** Everything, other than the files that the compiler reads, that decides what it emits. */
export interface Project {
  entry: string;
  tsconfig: string;
  compiler: string;
  hasTsNode: boolean;
  isModule: boolean;
  env: Record<string, string | undefined>;
}

/** Looks for a module beside the official package, as its launcher does, and then beside the program. */
function locate(name: string): string | undefined {
  for (const resolve of [() => officialRequire().resolve(name), () => require.resolve(name, { paths: ["."] })]) {
    try {
      return resolve();
    } catch {
      continue;
    }
  }
  return undefined;
}

export function describeProject(entry: string, isModule: boolean): Project {
  const chosen = process.env.PULUMI_NODEJS_TSCONFIG_PATH;
  if (chosen && chosen !== "tsconfig.json" && !existsSync(chosen)) {
    throw new RunError(`The tsconfig option names ${chosen}, which does not exist`);
  }
  const settings = /^(TS_NODE_|PULUMI_NODEJS_TRANSPILE_ONLY$)/;
  return {
    entry,
    tsconfig: path.resolve(chosen || "tsconfig.json"),
    compiler: locate("typescript") ?? locate("./vendor/typescript@3.8.3/typescript.js") ?? "",
    hasTsNode: locate("ts-node") !== undefined,
    isModule,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => settings.test(name))),
  };
}

/** Gives compiled files, and loads the compiler only for one that the cache lacks. */
export class Sources {
  readonly #cache: Cache;
  #compiler?: Compiler;

  constructor(readonly project: Project) {
    this.#cache = new Cache([project, require("../../../package.json").version]);
  }

  get(file: string): Compiled {
    return this.#cache.get(file) ?? this.#compile(file);
  }

  /** The source map of a file that has been compiled. */
  sourceMap(file: string): string | undefined {
    return this.#cache.get(file)?.sourceMap;
  }

  get loading(): Loading | undefined {
    if (!this.#cache.loading && this.project.compiler) {
      this.#startCompiler();
      this.#cache.save();
    }
    return this.#cache.loading;
  }

  #startCompiler(): Compiler {
    const { Compiler } = require("./compiler") as typeof import("./compiler");
    return (this.#compiler ??= new Compiler(this.project, this.#cache));
  }

  #compile(file: string): Compiled {
    if (!this.project.compiler) throw new RunError(`Running ${file} needs the package typescript: install it`);
    this.#startCompiler().compile(file);
    this.#cache.save();
    return this.get(file);
  }
}
