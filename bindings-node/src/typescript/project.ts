// Where a program's TypeScript gets its compiler and its settings.

import { existsSync, readFileSync } from "node:fs";
import path = require("node:path");

import { attempt } from "../run/cache-folder";
import { officialRequire } from "../run/official";
import { invalidProject } from "./errors";
import { hasRequireLoader, launcherSeesLoader } from "./nodeargs";

/** What the launcher knows of a program. */
export interface Start {
  folder: string;
  entry: string;
  /** Whether the entry point is an ES module. */
  isModule: boolean;
  /** Whether the manifest says `type: module`. */
  isModulePackage: boolean;
  /** The package.json that the compiler is to imagine, for a package.yaml that says `type: module`. */
  impliedManifest?: string;
}

/** Everything, other than the files that the compiler reads, that decides what it emits. */
export interface Project extends Start {
  tsconfig: string;
  /** The main file of the package `typescript`, or "" if there is none. */
  compiler: string;
  /** Whether that is TypeScript 7 or newer, which is a native program. */
  isNative: boolean;
  /** The ts-node that compiles, unless that is the bundled one, whose work Ferrule does itself. */
  tsNode?: TsNode;
  /** Whether a preload has taught `require` to load TypeScript. */
  hasRequireLoader: boolean;
  env: Record<string, string | undefined>;
}

export interface TsNode {
  file: string;
  version: string;
  /** Whether the official launcher has it compile ES modules, rather than what `require` loads. */
  loadsModules: boolean;
  /** The compiler that it finds for itself, beside the project. */
  compiler?: string;
}

/** The version of ts-node that is bundled with the official package. */
const BUNDLED = "7.0.1";

const BUNDLED_COMPILER = /vendor[\\/]typescript@([\d.]+)[\\/]typescript\.js$/;

/** Looks for a module as the official launcher does: beside its own package. */
function besideLauncher(name: string): string | undefined {
  return attempt(() => officialRequire().resolve(name));
}

function besideProgram(name: string, folder: string): string | undefined {
  return attempt(() => require.resolve(name, { paths: [folder] }));
}

/** The package.json that governs `file`. */
export function nearestManifest(file: string, exists: (file: string) => boolean = existsSync): string | undefined {
  const folder = path.dirname(file);
  if (folder === file) return undefined;
  const manifest = path.join(folder, "package.json");
  return exists(manifest) ? manifest : nearestManifest(folder, exists);
}

function readManifest(file: string | undefined): { version?: string; type?: string } {
  return (file && attempt(() => JSON.parse(readFileSync(file, "utf8").trimStart()))) || {};
}

/** The version of the package that `file` is in. */
export function versionOf(file: string): string {
  return BUNDLED_COMPILER.exec(file)?.[1] ?? readManifest(nearestManifest(file)).version ?? "";
}

function isAtLeast(version: string, wanted: string): boolean {
  const [actual, least] = [version, wanted].map((text) => text.split(".").map((part) => parseInt(part)));
  const differing = least.findIndex((part, at) => part !== actual[at]);
  return differing < 0 || actual[differing] > least[differing];
}

/** The compiler that the official launcher would load. */
export function officialCompiler(): string | undefined {
  return besideLauncher("typescript") ?? besideLauncher("./vendor/typescript@3.8.3/typescript.js");
}

function findCompiler(folder: string): string {
  const seen = besideLauncher("typescript");
  if (seen) return seen;
  // npm installs TypeScript 7 out of the official package's sight, since that doesn't accept it as a peer.
  const own = besideProgram("typescript", folder);
  if (own && parseInt(versionOf(own)) >= 7) return own;
  return officialCompiler() ?? own ?? "";
}

function findTsNode({ folder, isModulePackage }: Start, compiler: string): TsNode | undefined {
  const file = besideLauncher("ts-node");
  const version = file ? versionOf(file) : BUNDLED;
  if (!file || version === BUNDLED) {
    // Only ts-node itself knows what these do.
    const isScoped = process.env.TS_NODE_IGNORE || process.env.TS_NODE_SKIP_IGNORE;
    const bundled = isScoped && (file ?? besideLauncher(`./vendor/ts-node@${BUNDLED}`));
    return bundled ? { file: bundled, version, loadsModules: false } : undefined;
  }
  const loadsModules =
    isModulePackage &&
    !launcherSeesLoader() &&
    isAtLeast(versionOf(compiler), "4.7.1") &&
    ["ts-node/esm", "./cmd/run/hooks.js"].every(besideLauncher);
  return { file, version, loadsModules, compiler: besideProgram("typescript", folder) };
}

/** Whether the project has no compiler but the one that is bundled with the official package. */
export function hasBundledCompiler({ compiler }: Project): boolean {
  return BUNDLED_COMPILER.test(compiler);
}

export function describeProject(start: Start, compiler = findCompiler(start.folder)): Project {
  const { folder } = start;
  const chosen = process.env.PULUMI_NODEJS_TSCONFIG_PATH || "tsconfig.json";
  const tsconfig = path.resolve(folder, chosen);
  if (chosen !== "tsconfig.json" && !existsSync(tsconfig)) {
    throw invalidProject(`The tsconfig option names ${chosen}, which does not exist`);
  }
  const isNative = compiler !== "" && parseInt(versionOf(compiler)) >= 7;
  const settings = /^(TS_NODE_|PULUMI_NODEJS_TRANSPILE_ONLY$)/;
  return {
    ...start,
    tsconfig,
    compiler,
    isNative,
    tsNode: isNative ? undefined : findTsNode(start, compiler),
    hasRequireLoader: hasRequireLoader(),
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => settings.test(name))),
  };
}

/** Whether Node's rule makes a file an ES module: its extension, or else the nearest package.json. */
export function isEsModule(file: string, { impliedManifest }: Start): boolean {
  if (/\.[cm][jt]s$/.test(file)) return file.at(-3) === "m";
  const manifest = nearestManifest(file, (one) => one === impliedManifest || existsSync(one));
  return manifest !== undefined && (manifest === impliedManifest || readManifest(manifest).type === "module");
}
