// Lets `require` and `import` load TypeScript.

import { register } from "node:module";
import { pathToFileURL } from "node:url";

import { sourceMapProviders } from "../positions";
import { describeProject, isOwnTypeScript, Sources } from "./project";

/** Whether `nodeargs` names a loader, such as tsx, which then has ES modules to itself. */
function userHasLoader(): boolean {
  return process.execArgv.some((flag) => /^--(import|loader|experimental-loader)\b/.test(flag));
}

/** Installs the hooks, and returns the function that checks an entry point before anything runs. */
export function enableTypeScript(entry: string, isModule: boolean): (file: string) => void {
  let sources: Sources | undefined;
  const load = () => (sources ??= new Sources(describeProject(entry, isModule)));
  sourceMapProviders.push((file) => sources?.sourceMap(file));

  for (const extension of [".ts", ".tsx", ".cts"]) {
    const fallback = require.extensions[extension] ?? require.extensions[".js"];
    require.extensions[extension] = (module: any, file) =>
      isOwnTypeScript(file) ? module._compile(load().get(file).code, file) : fallback(module, file);
  }

  return (file) => {
    if (!isOwnTypeScript(file) || (isModule && userHasLoader())) return;
    load().get(file);
    if (isModule) register("./esm-hooks.js", pathToFileURL(__filename), { data: load().project });
  };
}
