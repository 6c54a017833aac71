// Finds a program's entry point and loads it, as the official launcher does.

import fs = require("node:fs");
import path = require("node:path");
import { pathToFileURL } from "node:url";

import { info } from "../api/log";
import { Run } from "../run/run";
import { invalidProject } from "../typescript/errors";
import { enableTypeScript } from "../typescript/loader";
import type { Start } from "../typescript/project";
import { nodeStrips } from "../typescript/stripping";
import { declaredEntry, findManifest } from "./manifest";

function isFolder(file: string): boolean {
  return fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** Where the program is, and which kind of module. `entry` is as the language host gives it. */
export function findStart(entry: string): Start {
  let target = path.resolve(entry);
  const folder = process.cwd();
  const manifest = findManifest(isFolder(target) ? target : path.dirname(target));
  // A folder that is given in full, as `ferrule plan` gives it, means the same as ".".
  const declared = manifest && target === folder ? declaredEntry(manifest) : undefined;
  if (manifest && declared !== undefined) {
    const named = path.join(path.dirname(manifest.file), declared);
    if (fs.existsSync(named)) target = named;
    // `npm init` writes "index.js", which in a TypeScript project stands for index.ts.
    else if (named.replace(/\.js$/, "") !== path.join(folder, "index")) {
      throw invalidProject(
        `${manifest.file} names the entry point '${declared}', which does not exist. Running another file in its ` +
          "place could delete resources. Build the program, or correct that entry",
      );
    }
  }

  const saysModule = manifest?.fields.type === "module";
  const isModule = /\.m[jt]s$/.test(target) || (saysModule && !/\.c[jt]s$/.test(target));
  const impliedManifest =
    saysModule && manifest.file.endsWith(".yaml") ? manifest.file.replace(/yaml$/, "json") : undefined;
  return { folder, entry: target, isModule, isModulePackage: saysModule, impliedManifest };
}

/** The file that the program starts with. */
export function findEntry({ entry: target, isModule }: Start): string {
  try {
    if (!isFolder(target)) return require.resolve(target);
    if (!isModule) return require.resolve(target + path.sep);
    const indexes = ["js", "mjs", "ts", "mts"].map((extension) => path.join(target, `index.${extension}`));
    return fs.realpathSync(indexes.find(fs.existsSync) ?? indexes[0]);
  } catch {
    throw invalidProject(
      `The program's entry point was not found at ${target}. Build the program, or correct \`main\``,
    );
  }
}

export class Program {
  readonly #file: string;
  readonly #isModule: boolean;

  /** Finds the entry point and, if it is TypeScript, checks it. */
  constructor(entry: string) {
    const start = findStart(entry);
    const target = start.entry;
    this.#isModule = start.isModule;
    const check = process.env.PULUMI_NODEJS_TYPESCRIPT === "true" ? enableTypeScript(start) : undefined;
    this.#file = findEntry(start);
    if (isFolder(target) && ["index.js", "index.ts"].every((name) => fs.existsSync(path.join(target, name)))) {
      Run.current().diagnose("ambiguous-entry-point", undefined);
    }
    const choice = check?.(this.#file);
    if (choice?.by === "compiler" && choice.strippingError && nodeStrips()) {
      void info(
        `Ferrule compiled this program, since Node can't run it by stripping its types: ${choice.strippingError}. ` +
          "Once Node can, it will, and the text of serialized functions will change. To have it compiled always, " +
          "add --no-experimental-strip-types to nodeargs in Pulumi.yaml.",
      );
    }
  }

  /** Runs the program, and gives what it exports. An exported function is the real program. */
  async run(): Promise<any> {
    const exports = this.#isModule ? await this.#import() : require(this.#file);
    return typeof exports === "function" ? exports() : exports;
  }

  async #import(): Promise<unknown> {
    const exports = await import(pathToFileURL(this.#file).href);
    if (!("default" in exports)) return exports;
    if (Object.keys(exports).length === 1) return exports.default;
    throw invalidProject(
      "The entry point has a default export beside named ones, so its stack outputs are ambiguous. Keep one kind",
    );
  }
}
