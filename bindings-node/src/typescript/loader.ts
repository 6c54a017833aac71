// Lets `require` and `import` load TypeScript.

import { existsSync } from "node:fs";
import { createRequire, register } from "node:module";
import { pathToFileURL } from "node:url";

import { expectCompiled, isLibrary, noteCompiled } from "../run/positions";
import type { HookData } from "./esm-hooks";
import type { Project, Start } from "./project";
import type { Sources } from "./sources";

const TSX = /(^|[\\/])tsx([\\/]|$)/;

/** The modules that `nodeargs` names with a flag, in either of its spellings. */
function preloads(flag: RegExp): string[] {
  return process.execArgv.flatMap((word, at, words) => {
    const [name, value = words[at + 1]] = word.split(/=(.*)/s);
    return flag.test(name) && !/ferrule[\\/](.*[\\/])?register(\.js)?$/.test(value) ? [value] : [];
  });
}

/** Which of `import` and `require` the user has given to a loader of their own. */
function usersLoader(): { imports: boolean; requires: boolean } {
  const imported = preloads(/^--(import|loader|experimental[-_]loader)$/);
  const required = preloads(/^(-r|--require)$/);
  return {
    imports: imported.length > 0 || required.some((name) => TSX.test(name) && !/cjs|preflight/.test(name)),
    requires: ".ts" in require.extensions && [...imported, ...required].some((name) => TSX.test(name)),
  };
}

function hookRequire(extensions: string[], sources: () => Sources): void {
  for (const extension of extensions) {
    const fallback = require.extensions[extension] ?? require.extensions[".js"];
    require.extensions[extension] = (module: any, file) => {
      if (isLibrary(file) || !file.endsWith(extension)) return fallback(module, file);
      const code = sources().get(file, false);
      noteCompiled(file, code);
      return module._compile(code, file);
    };
  }
}

function hookImport(project: Project): void {
  const threads = require("node:worker_threads") as typeof import("node:worker_threads");
  const { port1, port2: port } = new threads.MessageChannel();
  register<HookData>("./esm-hooks.js", pathToFileURL(__filename).href, {
    data: { project, port },
    transferList: [port],
  });
  expectCompiled(() => threads.receiveMessageOnPort(port1)?.message);
}

/** Installs the hooks, and returns the function that checks an entry point before anything runs. */
export function enableTypeScript(start: Start): (file: string) => void {
  let described: Project | undefined;
  let opened: Sources | undefined;
  // A CommonJS program in JavaScript, without a tsconfig, never calls these.
  const project = () => (described ??= (require("./project") as typeof import("./project")).describeProject(start));
  const sources = () => (opened ??= new (require("./sources") as typeof import("./sources")).Sources(project()));
  const users = usersLoader();

  if (!users.requires) {
    const hasConfig = Boolean(process.env.PULUMI_NODEJS_TSCONFIG_PATH) || existsSync("tsconfig.json");
    const settings = hasConfig && project().compiler ? sources().settings : undefined;
    for (const name of settings?.require ?? []) createRequire(project().tsconfig)(name);
    hookRequire([".ts", ".tsx", ".cts", ...(settings?.allowJs && !start.isModule ? [".js", ".jsx"] : [])], sources);
  }

  return (file) => {
    if (start.isModule ? users.imports : users.requires) return;
    const isTypeScript = /\.([cm]?ts|tsx)$/.test(file);
    if (isTypeScript && sources().settings.checksTypes) sources().get(file, start.isModule);
    opened?.save();
    // The hooks cost a thread. Officially, JavaScript can import TypeScript only where ts-node is installed.
    if (start.isModule && (isTypeScript || project().hasTsNode)) hookImport(project());
  };
}
