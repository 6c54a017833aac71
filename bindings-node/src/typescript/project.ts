// Where a program's TypeScript gets its compiler and its settings.

import { existsSync, readFileSync } from "node:fs";
import path = require("node:path");

import { RunError } from "../values/errors";
import { attempt } from "../run/cache-folder";
import { officialRequire } from "../run/official";

/** What the launcher knows of a program. */
export interface Start {
  folder: string;
  entry: string;
  isModule: boolean;
  /** The package.json that the compiler is to imagine, for a package.yaml that says `type: module`. */
  impliedManifest?: string;
}

/** Everything, other than the files that the compiler reads, that decides what it emits. */
export interface Project extends Start {
  tsconfig: string;
  compiler: string;
  hasTsNode: boolean;
  env: Record<string, string | undefined>;
}

/** Looks for a module beside the official package, as its launcher does, and then beside the program. */
function locate(name: string, folder: string): string | undefined {
  return attempt(() => officialRequire().resolve(name)) ?? attempt(() => require.resolve(name, { paths: [folder] }));
}

export function describeProject(start: Start): Project {
  const { folder } = start;
  const chosen = process.env.PULUMI_NODEJS_TSCONFIG_PATH || "tsconfig.json";
  const tsconfig = path.resolve(folder, chosen);
  if (chosen !== "tsconfig.json" && !existsSync(tsconfig)) {
    throw new RunError(`The tsconfig option names ${chosen}, which does not exist`);
  }
  const settings = /^(TS_NODE_|PULUMI_NODEJS_TRANSPILE_ONLY$)/;
  return {
    ...start,
    tsconfig,
    compiler: locate("typescript", folder) ?? locate("./vendor/typescript@3.8.3/typescript.js", folder) ?? "",
    hasTsNode: locate("ts-node", folder) !== undefined,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => settings.test(name))),
  };
}

/** Whether Node's rule makes a file an ES module: its extension, or else the nearest package.json. */
export function isEsModule(file: string, { impliedManifest }: Start): boolean {
  if (/\.[cm][jt]s$/.test(file)) return file.at(-3) === "m";
  for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
    const manifest = path.join(folder, "package.json");
    if (manifest === impliedManifest) return true;
    if (existsSync(manifest)) {
      return attempt(() => JSON.parse(readFileSync(manifest, "utf8").trimStart()).type) === "module";
    }
    if (path.dirname(folder) === folder) return false;
  }
}
