// Who compiles a program under Ferrule, and who would under the official launcher. `ferrule doctor` asks.

import { type Choice, choose } from "./choice";
import { TYPESCRIPT } from "./extensions";
import { hasImportLoader, hasRequireLoader } from "./nodeargs";
import { describeProject, type Project, type Start, versionOf } from "./project";
import { Sources } from "./sources";

export interface Report {
  ferrule: string;
  /** It is null if the official launcher can't run the program. */
  official: string | null;
  reason?: string;
}

const NAMES = { nobody: "nobody", node: "Node's type stripping", loader: "the loader in nodeargs" };

function compilerName({ compiler, tsNode }: Project): string {
  const name = `TypeScript ${versionOf(compiler)}`;
  return tsNode ? `ts-node ${tsNode.version} with ${name}` : name;
}

function whyOfficialFails(project: Project, { nodesRefusal }: Choice): string | undefined {
  if (project.isNative) return `the official launcher can't use ${compilerName(project)}`;
  if (nodesRefusal) return `the official launcher leaves the program to Node, which can't run it: ${nodesRefusal}`;
  if (project.tsNode?.loadsModules && new Sources(project).tsNode.emitsCommonJsOfficially) {
    return "under the official launcher, ts-node would compile these ES modules to CommonJS";
  }
  return undefined;
}

/** @param findEntry Gives the entry point's file, once `require` knows the extensions that it would know in a run. */
export function reportToolchain(start: Start, findEntry: () => string): Report {
  if (process.env.PULUMI_NODEJS_TYPESCRIPT !== "true") {
    const hasLoader = start.isModule ? hasImportLoader() : hasRequireLoader();
    const name = NAMES[!TYPESCRIPT.test(findEntry()) ? "nobody" : hasLoader ? "loader" : "node"];
    return { ferrule: name, official: name };
  }
  const project = describeProject(start);
  for (const extension of [".ts", ".tsx", ".cts"]) require.extensions[extension] ??= require.extensions[".js"];
  const choice = choose(findEntry(), project);
  const name = choice.by === "compiler" ? compilerName(project) : NAMES[choice.by];
  const reason = whyOfficialFails(project, choice);
  return { ferrule: name, official: reason === undefined ? name : null, reason };
}
