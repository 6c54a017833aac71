// Module hooks for TypeScript in an ES module project. Node runs them on a thread of their own.

import { existsSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { MessagePort } from "node:worker_threads";

import { isLibrary } from "../run/positions";
import { type Project, sourceNames, TYPESCRIPT } from "./project";
import { Sources } from "./sources";

export interface HookData {
  project: Project;
  /** Takes each module's URL and code to the main thread, which needs the source maps. */
  port: MessagePort;
}

let data: HookData;
let opened: Sources | undefined;
let hooks: { resolve: ResolveHook; load: LoadHook };

const sources = () => (opened ??= new Sources(data.project));

function compile(file: string, url = pathToFileURL(file).href): string {
  const code = sources().get(file, true);
  data.port.postMessage([url, code]);
  return code;
}

/** TypeScript code imports `./a.ts` as `./a.js`, so this falls back to the source if the JavaScript file is missing. */
const resolveSource: ResolveHook = async (specifier, context, next) => {
  const [, stem, rest = ""] = /^((?:\.{0,2}\/|file:)[^?#]*)([?#].*)?$/.exec(specifier) ?? [];
  if (stem && context.parentURL?.startsWith("file:")) {
    const exists = (relative: string) => existsSync(new URL(relative, context.parentURL));
    const source = !exists(stem) && sourceNames(stem).find(exists);
    if (source) return next(source + rest, context);
  }
  try {
    return await next(specifier, context);
  } catch (error) {
    // `imports` or `exports` in a package.json can also point to a missing JavaScript file.
    const { code, url } = error as { code?: string; url?: string };
    const source = code === "ERR_MODULE_NOT_FOUND" && url && sourceNames(url).find((one) => existsSync(new URL(one)));
    if (!source) throw error;
    return next(source, context);
  }
};

const loadSource: LoadHook = (url, context, next) => {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (!TYPESCRIPT.test(file) || isLibrary(file)) return next(url, context);
  if (!sources().isEsModule(file)) return { format: "commonjs", shortCircuit: true };
  return { format: "module", source: compile(file, url), shortCircuit: true };
};

export function initialize(given: HookData): void {
  data = given;
  hooks = data.project.tsNode?.loadsModules
    ? sources().tsNode.importHooks((file) => compile(file))
    : { resolve: resolveSource, load: loadSource };
}

export const resolve: ResolveHook = (specifier, context, next) => hooks.resolve(specifier, context, next);

export const load: LoadHook = (url, context, next) => hooks.load(url, context, next);
