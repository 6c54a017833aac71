// The official serializer of functions parses JavaScript with the compiler's JavaScript API, which TypeScript 7 lacks.

import { createRequire } from "node:module";
import type * as ts from "typescript";

import { attempt } from "../values/attempt";
import { label } from "../values/generated-codes";

/**
 * The parser to give the official package if the project has TypeScript 7: version 6 if that is installed too, and
 * otherwise the compiler that is bundled with the official package.
 *
 * @param shim The official package's module that picks its compiler.
 */
export function compilerForSerializer(shim: string): object | undefined {
  const official = createRequire(shim);
  const version: string | undefined = attempt(() => official("typescript/package.json").version);
  if (!version || parseInt(version) < 7) return undefined;
  const six = attempt(() => require.resolve("@typescript/typescript6", { paths: [process.cwd(), shim] }));
  return six ? official(six) : explainingFailures(official("./vendor/typescript@3.8.3/typescript.js"), version);
}

/** Adds advice to each syntax error, since the serializer's message wouldn't say that the parser is too old. */
function explainingFailures(compiler: typeof ts, version: string): typeof ts {
  const advice =
    `TypeScript ${version} has no parser for Pulumi to serialize functions with, so that of version ` +
    `${compiler.version} was used. For newer syntax, install @typescript/typescript6 beside it`;
  return {
    ...compiler,
    createSourceFile(...args) {
      const file = compiler.createSourceFile(...args);
      for (const error of (file as any).parseDiagnostics) error.messageText += ` ${label("unsupported", advice)}`;
      return file;
    },
  };
}
