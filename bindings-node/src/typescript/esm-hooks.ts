// Module hooks for TypeScript in an ES module project. Node runs them on a thread of their own.

import { existsSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import type { MessagePort } from "node:worker_threads";

import { isLibrary } from "../run/positions";
import type { Project } from "./project";
import { Sources } from "./sources";

export interface HookData {
  project: Project;
  /** Takes each module's URL and code to the main thread, which needs the source maps. */
  port: MessagePort;
}

let data: HookData;
let sources: Sources | undefined;

export function initialize(given: HookData): void {
  data = given;
}

/** TypeScript imports a file by the name of its output. */
export const resolve: ResolveHook = (specifier, context, next) => {
  const [, stem, extension, rest] = /^((?:\.{0,2}\/|file:)[^?#]*)\.([cm]?js|jsx)([?#].*)?$/.exec(specifier) ?? [];
  if (stem && context.parentURL?.startsWith("file:")) {
    const exists = (relative: string) => existsSync(new URL(relative, context.parentURL));
    const names = [extension.replace("js", "ts"), ...(extension === "js" ? ["tsx"] : [])];
    const source = !exists(specifier) && names.map((name) => `${stem}.${name}${rest ?? ""}`).find(exists);
    if (source) return next(source, context);
  }
  return next(specifier, context);
};

export const load: LoadHook = (url, context, next) => {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (!/\.([cm]?ts|tsx)$/.test(file) || isLibrary(file)) return next(url, context);
  sources ??= new Sources(data.project);
  if (!sources.isEsModule(file)) return { format: "commonjs", shortCircuit: true };
  const source = sources.get(file, true);
  data.port.postMessage([url, source]);
  return { format: "module", source, shortCircuit: true };
};
