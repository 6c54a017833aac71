// Finds a project's TypeScript compiler, ts-node and tsconfig, and classifies its files.

import { existsSync, readFileSync } from "node:fs";
import path = require("node:path");

import { officialRequire } from "../run/official";
import { attempt } from "../values/attempt";
import { invalidProject } from "./errors";
import { hasRequireLoader, launcherSeesLoader } from "./nodeargs";

/** Where a program starts, and what kind of module it is. */
export interface Start {
  folder: string;
  entry: string;
  /** Whether the entry point is an ES module. */
  isModule: boolean;
  /** Whether the manifest says `type: module`. */
  isModulePackage: boolean;
  /**
   * TypeScript doesn't read package.yaml. If that says `type: module`, the compiler sees a package.json at this path.
   */
  impliedManifest?: string;
}

/** Everything that decides the compiler's output, apart from the files that the compiler reads. */
export interface Project extends Start {
  tsconfig: string;
  /** The main file of the package `typescript`, or "" if there is none. */
  compiler: string;
  /** Whether the compiler is TypeScript 7 or newer, which is a native executable. */
  isTypeScript7: boolean;
  /** The project's ts-node. Unset if the official launcher would use its bundled ts-node, which Ferrule replaces. */
  tsNode?: TsNode;
  /** Whether a preload has taught `require` to load TypeScript. */
  hasRequireLoader: boolean;
  env: Record<string, string | undefined>;
}

export interface TsNode {
  file: string;
  version: string;
  /** Whether the official launcher registers this ts-node for `import` rather than for `require`. */
  loadsModules: boolean;
  /** The compiler that ts-node resolves from the project folder. It is here only as part of the cache key. */
  compiler?: string;
}

/** The version of ts-node that is bundled with the official package. */
const BUNDLED = "7.0.1";

const BUNDLED_COMPILER = /vendor[\\/]typescript@([\d.]+)[\\/]typescript\.js$/;

export const TYPESCRIPT = /\.([cm]?ts|tsx)$/;

/** The names that the source of the JavaScript file `name` can have. */
export function sourceNames(name: string): string[] {
  const [, stem, extension] = /^(.*)\.([cm]?js|jsx)$/s.exec(name) ?? [];
  if (!extension) return [];
  return [extension.replace("js", "ts"), ...(extension === "js" ? ["tsx"] : [])].map((one) => `${stem}.${one}`);
}

/** Resolves a module as the official launcher does, from the folder of @pulumi/pulumi. */
function resolveFromLauncher(name: string): string | undefined {
  return attempt(() => officialRequire().resolve(name));
}

function resolveFromProgram(name: string, folder: string): string | undefined {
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
  return resolveFromLauncher("typescript") ?? resolveFromLauncher("./vendor/typescript@3.8.3/typescript.js");
}

function findCompiler(folder: string): string {
  const seen = resolveFromLauncher("typescript");
  if (seen) return seen;
  // @pulumi/pulumi rejects TypeScript 7 as a peer dependency, so npm may install it where only the program sees it.
  const own = resolveFromProgram("typescript", folder);
  if (own && parseInt(versionOf(own)) >= 7) return own;
  return officialCompiler() ?? own ?? "";
}

function findTsNode({ folder, isModulePackage }: Start, compiler: string): TsNode | undefined {
  const file = resolveFromLauncher("ts-node");
  const version = file ? versionOf(file) : BUNDLED;
  if (!file || version === BUNDLED) {
    // Ferrule doesn't implement these two variables, so it runs the real bundled ts-node for them.
    const isScoped = process.env.TS_NODE_IGNORE || process.env.TS_NODE_SKIP_IGNORE;
    const bundled = isScoped && (file ?? resolveFromLauncher(`./vendor/ts-node@${BUNDLED}`));
    return bundled ? { file: bundled, version, loadsModules: false } : undefined;
  }
  const loadsModules =
    isModulePackage &&
    !launcherSeesLoader() &&
    isAtLeast(versionOf(compiler), "4.7.1") &&
    ["ts-node/esm", "./cmd/run/hooks.js"].every(resolveFromLauncher);
  return { file, version, loadsModules, compiler: resolveFromProgram("typescript", folder) };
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
    throw invalidProject(`The tsconfig runtime option in Pulumi.yaml names ${chosen}, which does not exist`);
  }
  const isTypeScript7 = compiler !== "" && parseInt(versionOf(compiler)) >= 7;
  const settings = /^(TS_NODE_|PULUMI_NODEJS_TRANSPILE_ONLY$)/;
  return {
    ...start,
    tsconfig,
    compiler,
    isTypeScript7,
    tsNode: isTypeScript7 ? undefined : findTsNode(start, compiler),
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
