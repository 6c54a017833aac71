// Module hooks for TypeScript in an ES module project. Node runs them on a thread of their own.

import { existsSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";

import { isLibrary } from "../positions";
import { type Project, Sources } from "./project";

let sources: Sources;

export function initialize(project: Project): void {
  sources = new Sources(project);
}

/** TypeScript imports a sibling by the name of its output. */
export const resolve: ResolveHook = (specifier, context, next) => {
  if (/^\.\.?\/.*\.[cm]?js$/.test(specifier) && context.parentURL?.startsWith("file:")) {
    const source = specifier.replace(/js$/, "ts");
    const exists = (relative: string) => existsSync(new URL(relative, context.parentURL));
    if (!exists(specifier) && exists(source)) return next(source, context);
  }
  return next(specifier, context);
};

export const load: LoadHook = (url, context, next) => {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (!/\.([cm]?ts|tsx)$/.test(file) || isLibrary(file)) return next(url, context);
  if (file.endsWith(".cts")) return { format: "commonjs", shortCircuit: true };
  return { format: "module", source: sources.get(file).code, shortCircuit: true };
};
