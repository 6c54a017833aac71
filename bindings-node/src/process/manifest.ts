// The package.json or package.yaml that governs a program.

import fs = require("node:fs");
import path = require("node:path");

import { officialRequire } from "../run/official";
import { invalidProject } from "../typescript/errors";

export interface Manifest {
  file: string;
  fields: { type?: unknown; main?: unknown; exports?: any };
}

function parse(file: string): Manifest["fields"] {
  try {
    const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
    return (file.endsWith(".json") ? JSON.parse(text) : officialRequire()("js-yaml").load(text)) ?? {};
  } catch (error) {
    // A YAML error quotes the lines around it, which may hold a token.
    const [reason] = (error as Error).message.split("\n");
    throw invalidProject(`${file} decides how the program starts, and can't be read: ${reason}`);
  }
}

/** The nearest manifest at or above `folder`. Where a folder has both kinds, package.json counts. */
export function findManifest(folder: string): Manifest | undefined {
  const file = ["package.json", "package.yaml"].map((name) => path.join(folder, name)).find(fs.existsSync);
  if (file) return { file, fields: parse(file) };
  return path.dirname(folder) === folder ? undefined : findManifest(path.dirname(folder));
}

/** The entry point that a manifest names, relative to it. With `exports`, `main` doesn't count. */
export function declaredEntry({ file, fields: { exports, main } }: Manifest): string | undefined {
  const expectPath = (value: unknown, advice: string): string => {
    if (typeof value === "string") return value;
    throw invalidProject(
      `${file} doesn't say which file the program starts with: ${advice}, or set \`main\` in Pulumi.yaml`,
    );
  };
  if (typeof exports === "string") return exports;
  if (typeof exports !== "object" || exports === null) {
    return main ? expectPath(main, "make `main` a path") : undefined;
  }
  const root = exports["."];
  if (typeof root !== "object") return typeof root === "string" ? root : undefined;
  return expectPath(
    root?.default || root?.require || root?.import,
    'give `exports["."]` a path, directly or under the first of `default`, `require` and `import`',
  );
}
