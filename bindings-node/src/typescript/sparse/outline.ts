// A declaration file's outline, which oxc makes in a tenth of the compiler's parsing time. Offsets are in bytes.

import { addon } from "../../values/native";

/**
 * A declared name, the range from after the name to the end of its statement, a stub for that range, and the
 * declarations inside it.
 */
export type Body = [name: string, start: number, end: number, stub: string, inner: Body[]];

/** Names that a file re-exports, unchanged, from another module. */
export interface Reexport {
  from: string;
  names: string[];
  /** Whether the name stands for the entire module, as in `export * as name`. */
  whole: boolean;
  /** The statement and, if that is an import, the name in the file's export list. */
  ranges: [start: number, end: number][];
}

export interface Outline {
  /**
   * The file's imports, or null unless the file is isolated. An isolated file is a module with no global declaration,
   * augmentation, triple-slash reference or import attribute, so it affects only the files that import it.
   */
  imports: string[] | null;
  /** The modules that the file may re-export from. Null with `export =`, `export default` or `import a = b`. */
  forwards: string[] | null;
  /** The exports that are interfaces and nothing else. */
  interfaces: string[];
  reexports: Reexport[];
  /** The declarations that refer to no other file. For an isolated file, only namespaces of types and large enums. */
  bodies: Body[];
  /** The comments that can be removed without changing what the file means. */
  comments: [start: number, end: number][];
}

export const DECLARATIONS = /\.d\.[cm]?ts$/;

/**
 * A file with a syntax error has none.
 *
 * @param detailed Whether to list `comments` and each body's `inner`.
 */
export function outline(source: Buffer, detailed: boolean): Outline | undefined {
  return JSON.parse(addon.outline(source, detailed) ?? "null") ?? undefined;
}
