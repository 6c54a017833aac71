// The options that the official launcher gives to ts-node.

import type * as ts from "typescript";

import type { Project } from "./project";

/** The options that Pulumi sets where the project's own tsconfig file, apart from what it extends, has none. */
export function defaultOptions(compiler: typeof ts, isModule: boolean): Record<string, string> {
  const modern = "NodeNext" in compiler.ModuleKind;
  return {
    target: isModule ? "ES2022" : "ES2020",
    module: modern ? "nodenext" : "commonjs",
    moduleResolution: modern ? "nodenext" : "node",
  };
}

/** Whether the user has turned the type check off or on, if they have said. */
export function transpileOnly({ env }: Project, compilerOptions: { noCheck?: boolean }): boolean | undefined {
  return env.PULUMI_NODEJS_TRANSPILE_ONLY ? env.PULUMI_NODEJS_TRANSPILE_ONLY === "true" : compilerOptions.noCheck;
}

/** How ts-node reads a variable that is a switch. */
export function isYes(setting: string | undefined): boolean {
  return /^(y|yes|true|1|on)$/i.test(setting?.trim() ?? "");
}
