// Tells `ferrule doctor` what compiles a program under Ferrule, and what would under the official launcher.

import { attempt } from "../values/attempt";
import { type Choice, choose } from "./choice";
import { hasImportLoader, hasRequireLoader } from "./nodeargs";
import { describeProject, officialCompiler, type Project, type Start, TYPESCRIPT, versionOf } from "./project";
import { Sources } from "./sources";

export interface Report {
  ferrule: string;
  /** It is null if the official launcher can't run the program. */
  official: string | null;
  reason?: string;
  /** Why the type check reads every declaration, if it does. */
  slowCheck?: string;
}

const NAMES = { nobody: "nobody", node: "Node's type stripping", loader: "the loader in nodeargs" };

function compilerName({ compiler, tsNode }: Project): string {
  const name = `TypeScript ${versionOf(compiler)}`;
  return tsNode ? `ts-node ${tsNode.version} with ${name}` : name;
}

function whyOfficialFails(project: Project, { strippingError }: Choice): string | undefined {
  if (project.isTypeScript7) return `the official launcher can't use ${compilerName(project)}`;
  if (strippingError) return `the official launcher leaves the program to Node, which can't run it: ${strippingError}`;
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
  const [ours, theirs] = [describeProject(start), describeProject(start, officialCompiler())];
  for (const extension of [".ts", ".tsx", ".cts"]) require.extensions[extension] ??= require.extensions[".js"];
  const nameOf = (project: Project, { by }: Choice) => (by === "compiler" ? compilerName(project) : NAMES[by]);
  const choice = choose(findEntry(), theirs);
  const ourChoice = ours.compiler === theirs.compiler ? choice : choose(findEntry(), ours);
  // A program with a type error has no answer here. The run reports that error.
  const slowCheck =
    ourChoice.by === "compiler" ? attempt(() => new Sources(ours).whyCheckIsFull(findEntry())) : undefined;
  const reason = whyOfficialFails(theirs, choice);
  const official = reason === undefined ? nameOf(theirs, choice) : null;
  return { ferrule: nameOf(ours, ourChoice), official, reason, slowCheck };
}
