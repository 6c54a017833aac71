// Lets `require` and `import` load TypeScript.

import { existsSync } from "node:fs";
import { createRequire, register } from "node:module";
import { pathToFileURL } from "node:url";

import { isLibrary, sourceMapProviders } from "../positions";
import type { Sources } from "./project";

/** Whether `nodeargs` names a loader, such as tsx, which then has ES modules to itself. */
function userHasLoader(): boolean {
  return process.execArgv.some((flag) => /^--(import|loader|experimental-loader)\b/.test(flag));
}

/** Installs the hooks, and returns the function that checks an entry point before anything runs. */
export function enableTypeScript(entry: string, isModule: boolean): (file: string) => void {
  let sources: Sources | undefined;
  // A JavaScript program without a tsconfig never calls this.
  const load = (): Sources => {
    const { describeProject, Sources } = require("./project") as typeof import("./project");
    return (sources ??= new Sources(describeProject(entry, isModule)));
  };
  sourceMapProviders.push((file) => sources?.sourceMap(file));

  const hasConfig = Boolean(process.env.PULUMI_NODEJS_TSCONFIG_PATH) || existsSync("tsconfig.json");
  const loading = hasConfig ? load().loading : undefined;
  for (const name of loading?.require ?? []) createRequire(load().project.tsconfig)(name);

  const compiled = [".ts", ".tsx", ".cts", ...(loading?.allowJs && !isModule ? [".js", ".jsx"] : [])];
  for (const extension of compiled) {
    const fallback = require.extensions[extension] ?? require.extensions[".js"];
    require.extensions[extension] = (module: any, file) =>
      isLibrary(file) || !file.endsWith(extension)
        ? fallback(module, file)
        : module._compile(load().get(file).code, file);
  }

  return (file) => {
    if (!/\.([cm]?ts|tsx)$/.test(file) || (isModule && userHasLoader())) return;
    load().get(file);
    if (isModule) register("./esm-hooks.js", pathToFileURL(__filename), { data: load().project });
  };
}
