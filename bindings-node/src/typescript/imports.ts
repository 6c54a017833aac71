// The files that a module is sure to load. They are checked along with it, before any of them runs.

import path = require("node:path");
import type * as ts from "typescript";

/** The TypeScript files that `source` imports at its top level by a relative path, other than for types alone. */
export function sureImports(
  compiler: typeof ts,
  source: ts.SourceFile,
  emitted: string,
  options: ts.CompilerOptions,
  host: ts.ModuleResolutionHost,
): string[] {
  const { isImportDeclaration, isExportDeclaration, resolveModuleName } = compiler;
  return source.statements.flatMap((statement) => {
    const specifier = (isImportDeclaration(statement) || isExportDeclaration(statement)) && statement.moduleSpecifier;
    const name = specifier ? (specifier as ts.StringLiteral).text : "";
    if (!name.startsWith(".") || ![`"${name}"`, `'${name}'`].some((quoted) => emitted.includes(quoted))) return [];
    const target = resolveModuleName(name, source.fileName, options, host).resolvedModule;
    // Node may load a .cts file itself, and it prefers JavaScript that lies beside the source.
    if (!target || !/^\.(m?ts|tsx)$/.test(target.extension)) return [];
    const file = path.resolve(target.resolvedFileName);
    return host.fileExists(file.replace(/tsx?$/, "js")) ? [] : [file];
  });
}
