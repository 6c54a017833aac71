// What a declaration file holds, as the native parser tells it in a tenth of the compiler's time. Offsets are in bytes.

import { addon } from "../../values/native";

/** A declared name, the range from there to the end of its statement, and an empty body of the same kind. */
export type Body = [name: string, start: number, end: number, standIn: string];

/** Names that a file exports as another module has them. */
export interface Reexport {
  from: string;
  names: string[];
  /** Whether the name is for that module as a whole. */
  whole: boolean;
  /** The statement and, if that is an import, the name in the file's export list. */
  ranges: [start: number, end: number][];
}

export interface Outline {
  /**
   * The modules that it names, if it is isolated: a module with no global declaration, augmentation, triple-slash
   * reference or import attribute, which therefore matters only to those who import it.
   */
  imports: string[] | null;
  /** The modules that its exports may be aliases into. Unknown with `export =`, `export default` or `import a = b`. */
  forwards: string[] | null;
  /** The exports that are interfaces and nothing else. */
  interfaces: string[];
  reexports: Reexport[];
  /** None of these names a file. In an isolated file they are only the large ones: namespaces of types, and enums. */
  bodies: Body[];
}

/** A file with a syntax error has none. */
export function outline(source: Buffer): Outline | undefined {
  return JSON.parse(addon.outline(source) ?? "null") ?? undefined;
}
