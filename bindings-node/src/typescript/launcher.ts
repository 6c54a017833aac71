// The compiler options that the official launcher and its bundled ts-node set.

import type * as ts from "typescript";

import type { Project } from "./project";

/** Errors about the tsconfig's list of files, which a run doesn't use. */
export const FILE_LIST_ERRORS = [6059, 18002, 18003];

/** Overrides the project's output options, since a run needs only each file's code and source map. */
export const OUTPUT_OPTIONS = {
  sourceMap: true,
  inlineSourceMap: false,
  inlineSources: true,
  declaration: false,
  noEmit: false,
  noEmitOnError: false,
  outDir: ".ferrule",
};

export const DROPPED_OPTIONS = [
  "out",
  "outFile",
  "composite",
  "declarationDir",
  "declarationMap",
  "emitDeclarationOnly",
  "incremental",
  "tsBuildInfoFile",
  "sourceRoot",
  "mapRoot",
];

/** Pulumi's defaults. They override an extended tsconfig, but not the project's own tsconfig file. */
export function defaultOptions(compiler: typeof ts, isModule: boolean): Record<string, string> {
  const modern = "NodeNext" in compiler.ModuleKind;
  return {
    target: isModule ? "ES2022" : "ES2020",
    module: modern ? "nodenext" : "commonjs",
    moduleResolution: modern ? "nodenext" : "node",
  };
}

/** Whether the user has turned the type check off. Undefined if there is no such setting. */
export function transpileOnly({ env }: Project, compilerOptions: { noCheck?: boolean }): boolean | undefined {
  return env.PULUMI_NODEJS_TRANSPILE_ONLY ? env.PULUMI_NODEJS_TRANSPILE_ONLY === "true" : compilerOptions.noCheck;
}

/** Reads a boolean environment variable as ts-node does. */
export function isEnabled(setting: string | undefined): boolean {
  return /^(y|yes|true|1|on)$/i.test(setting?.trim() ?? "");
}
