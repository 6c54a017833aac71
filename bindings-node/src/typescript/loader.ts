// Lets `require` and `import` load TypeScript.

import { existsSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";

import { expectCompiled } from "../run/positions";
import { type Choice, choose } from "./choice";
import type { HookData } from "./esm-hooks";
import { hasImportLoader } from "./nodeargs";
import { describeProject, type Project, type Start } from "./project";
import { hookRequire } from "./require-hooks";
import type { Sources } from "./sources";

function hookImport(project: Project): void {
  const threads = require("node:worker_threads") as typeof import("node:worker_threads");
  const { port1, port2: port } = new threads.MessageChannel();
  register<HookData>("./esm-hooks.js", pathToFileURL(__filename).href, {
    data: { project, port },
    transferList: [port],
  });
  expectCompiled(() => threads.receiveMessageOnPort(port1)?.message);
}

/** Whether `import` needs Ferrule's hooks, which cost a thread. */
function compilesImports({ isModule, isTypeScript7, tsNode }: Project, { by }: Choice): boolean {
  if (!isModule) return false;
  if (by !== "nobody") return by === "compiler";
  // An entry point in JavaScript may import TypeScript.
  return tsNode?.loadsModules || (isTypeScript7 && !hasImportLoader());
}

/** Installs the hooks, and returns the function that checks an entry point before anything runs. */
export function enableTypeScript(start: Start): (entry: string) => Choice {
  const project = describeProject(start);
  let opened: Sources | undefined;
  // A program in JavaScript, without a tsconfig or ts-node, never calls this.
  const sources = () => (opened ??= new (require("./sources") as typeof import("./sources")).Sources(project));
  const hasSettings = project.compiler !== "" && (project.tsNode !== undefined || existsSync(project.tsconfig));
  hookRequire(project, sources, hasSettings ? sources().settings : undefined);

  return (entry) => {
    const choice = choose(entry, project);
    const settings = choice.by === "compiler" ? sources().settings : undefined;
    if (settings?.checksTypes && settings.isCacheable) sources().get(entry, start.isModule);
    opened?.save();
    if (compilesImports(project, choice)) hookImport(project);
    return choice;
  };
}
