// Lets `require` load TypeScript.

import { readFileSync } from "node:fs";
import Module = require("node:module");

import { isLibrary, noteCompiled } from "../run/positions";
import { attempt } from "../values/attempt";
import { isEsModule, type Project, sourceNames } from "./project";
import type { Sources } from "./sources";
import { whyNodeCannotRequire } from "./stripping";
import type { Settings } from "./toolchain";

/** @param given The output of another loader for this file, if one ran first. */
function compile(sources: Sources, file: string, given?: string): string {
  const withoutBom = (text: string) => text.replace(/^\uFEFF/, "");
  if (given === undefined || withoutBom(given) === withoutBom(readFileSync(file, "utf8"))) {
    const code = sources.get(file, false);
    noteCompiled(file, code);
    return code;
  }
  const code = sources.toolchain.recompile?.(file, given) ?? given;
  noteCompiled(file, code, code === given ? undefined : given);
  return code;
}

/** Whether the official launcher has no hook for `file`, and Node can run it. */
function isLeftToNode(file: string, { isTypeScript7, tsNode }: Project, settings?: Settings): boolean {
  const isHooked = tsNode ? !tsNode.loadsModules : !file.endsWith(".cts") || settings?.allowJs;
  return !isTypeScript7 && !isHooked && whyNodeCannotRequire(file) === undefined;
}

/** Lets `require("./a.js")` find `a.ts`, since `module: nodenext` needs imports to be written that way. */
function resolveSources(): void {
  const loader = Module as any;
  const resolve = loader._resolveFilename;
  loader._resolveFilename = function (request: string, parent: Module | undefined, ...rest: unknown[]) {
    try {
      return resolve.call(this, request, parent, ...rest);
    } catch (error) {
      if (!parent?.filename || isLibrary(parent.filename)) throw error;
      // Where `imports` or `exports` in a package.json has led to a missing file, only the message names it.
      const missing = /^Cannot find module '(.*)'/.exec((error as Error).message)?.[1] ?? request;
      for (const name of sourceNames(missing)) {
        const found = attempt(() => resolve.call(this, name, parent, ...rest));
        if (found) return found;
      }
      throw error;
    }
  };
}

/**
 * @param sources Opens the cache at its first call.
 * @param settings The project's settings, if it has a tsconfig or ts-node.
 */
export function hookRequire(project: Project, sources: () => Sources, settings: Settings | undefined): void {
  const { hasRequireLoader, isTypeScript7, tsNode } = project;
  // In these cases the official launcher installs no hooks for `require`, so only the user's loader compiles.
  if (hasRequireLoader && (isTypeScript7 || tsNode?.loadsModules)) return;
  if (settings?.needsTsNodeHooks && !tsNode?.loadsModules) {
    return sources().tsNode.hookRequire((file, given) => compile(sources(), file, given));
  }

  const hook = (extension: string, isWanted: (file: string) => boolean) => {
    const earlier = require.extensions[extension] ?? require.extensions[".js"];
    require.extensions[extension] = (module: any, file) => {
      if (isLibrary(file) || !isWanted(file)) return earlier(module, file);
      if (!hasRequireLoader) return module._compile(compile(sources(), file), file);
      // Like the official launcher, this compiles the output of the user's loader again.
      const run = module._compile;
      module._compile = (given: string) => run.call(module, compile(sources(), file, given), file);
      return earlier(module, file);
    };
  };
  for (const extension of hasRequireLoader ? [".ts", ".tsx"] : [".ts", ".tsx", ".cts"]) {
    hook(extension, (file) => file.endsWith(extension) && !isLeftToNode(file, project, settings));
  }
  if (isTypeScript7) resolveSources();
  if (!settings || tsNode?.loadsModules) return;
  for (const extension of settings.allowJs ? [".js", ".jsx"] : []) {
    hook(extension, (file) => /\.(c?js|jsx)$/.test(file) && !isEsModule(file, project));
  }
  for (const name of settings.require) Module.createRequire(project.tsconfig)(name);
}
