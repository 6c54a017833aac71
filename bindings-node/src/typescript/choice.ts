// Chooses what turns a program's entry point into JavaScript. Serialized functions put the emitted text into the state,
// so the choice must match the official launcher's wherever that launcher can run the program.

import { hasImportLoader } from "./nodeargs";
import { hasBundledCompiler, type Project, TYPESCRIPT } from "./project";
import { whyNodeCannotImport } from "./stripping";

export interface Choice {
  by: "nobody" | "node" | "loader" | "compiler";
  /** Set if the official launcher would have Node strip the program's types, and Node can't. Holds Node's reason. */
  strippingError?: string;
}

export function choose(entry: string, project: Project): Choice {
  if (!TYPESCRIPT.test(entry)) return { by: "nobody" };
  if (!project.isModule) return { by: project.hasRequireLoader ? "loader" : "compiler" };
  if (project.tsNode?.loadsModules) return { by: "compiler" };
  if (hasImportLoader()) return { by: "loader" };
  if (project.isTypeScript7) return { by: "compiler" };

  const strippingError = whyNodeCannotImport(entry);
  // The bundled compiler is too old for ES modules, so the user should see Node's own error.
  const canCompile = project.compiler !== "" && !hasBundledCompiler(project);
  return { by: strippingError !== undefined && canCompile ? "compiler" : "node", strippingError };
}
