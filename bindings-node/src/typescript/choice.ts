// Who turns a program's entry point into JavaScript. Serialized functions put that text into the state, so wherever the
// official launcher can run the program, the choice is the same as its.

import { TYPESCRIPT } from "./extensions";
import { hasImportLoader } from "./nodeargs";
import { hasBundledCompiler, type Project } from "./project";
import { whyNodeCannotImport } from "./stripping";

export interface Choice {
  by: "nobody" | "node" | "loader" | "compiler";
  /** Why Node can't run the program by stripping its types, where the official launcher would leave it to Node. */
  nodesRefusal?: string;
}

export function choose(entry: string, project: Project): Choice {
  if (!TYPESCRIPT.test(entry)) return { by: "nobody" };
  if (!project.isModule) return { by: project.hasRequireLoader ? "loader" : "compiler" };
  if (project.tsNode?.loadsModules) return { by: "compiler" };
  if (hasImportLoader()) return { by: "loader" };
  if (project.isNative) return { by: "compiler" };

  const nodesRefusal = whyNodeCannotImport(entry);
  // The bundled compiler is too old for ES modules, so Node's own error is the one to see.
  const canCompile = project.compiler !== "" && !hasBundledCompiler(project);
  return { by: nodesRefusal !== undefined && canCompile ? "compiler" : "node", nodesRefusal };
}
