// Records what the compiler reads from the file system, so that a later run can tell whether any of it has changed.

import { isUtf8 } from "node:buffer";
import fs = require("node:fs");
import path = require("node:path");

import { attempt } from "../values/attempt";
import { digest } from "./disk-cache";

/** Timestamps are coarse, so they reveal a later edit only if the file was at least this old when it was read. */
const TIMESTAMP_SLACK_MS = 2000;

function stat(file: string): fs.Stats | undefined {
  return attempt(() => fs.statSync(file, { throwIfNoEntry: false }));
}

function fingerprint(stats: fs.Stats | undefined): string {
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "";
}

/** The file system queries that the compiler makes, apart from reading a file. */
const QUERIES = {
  isFile: (file: string) => stat(file)?.isFile() ?? false,
  isFolder: (file: string) => stat(file)?.isDirectory() ?? false,
  realPath: (file: string) => attempt(() => fs.realpathSync.native(file)) ?? file,
  /** For a file that is too large to hash. */
  fingerprint: (file: string) => fingerprint(stat(file)),
  names: (folder: string) => attempt(() => fs.readdirSync(folder).sort().join("/")) ?? "",
};

type Query = keyof typeof QUERIES;

/** The digest of a file's text, and the file's fingerprint if its timestamps are old enough to rely on. */
type Content = [string, string?];

export interface Observations {
  contents: Record<string, Content>;
  answers: Record<Query, Record<string, string | boolean>>;
}

export function noObservations(): Observations {
  return { contents: {}, answers: { isFile: {}, isFolder: {}, realPath: {}, fingerprint: {}, names: {} } };
}

/** A file's text as the compiler reads it: UTF-8, or whatever its byte order mark says. */
export function readText(file: string): string {
  return decode(fs.readFileSync(file));
}

function decode(bytes: Buffer): string {
  if (bytes[0] === 0xfe && bytes[1] === 0xff) bytes.subarray(0, bytes.length & ~1).swap16();
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString("utf16le", 2);
  return bytes.toString("utf8", bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0);
}

/** Returns a file's text and the digest of that same text, so that an edit can't come between the two. */
function readContent(file: string, known?: Content): [Buffer | string | undefined, Content] {
  const stats = stat(file);
  const isSettled = stats && stats.ctimeMs < Date.now() - TIMESTAMP_SLACK_MS;
  const bytes = attempt(() => fs.readFileSync(file));
  if (!bytes) return [undefined, [""]];
  // Plain UTF-8 is hashed without decoding, since most files are never needed as strings.
  const text = bytes[0] !== 0xef && isUtf8(bytes) ? bytes : decode(bytes);
  if (known?.[1] && known[1] === fingerprint(stat(file))) return [text, known];
  return [text, isSettled ? [digest(text), fingerprint(stats)] : [digest(text)]];
}

/** Whether the file system still matches. `onFingerprint` is called when a file gains a fingerprint worth saving. */
export function isUpToDate({ contents, answers }: Observations, onFingerprint: () => void): boolean {
  for (const [file, [known, trusted]] of Object.entries(contents)) {
    if (trusted && trusted === fingerprint(stat(file))) continue;
    const [, content] = readContent(file);
    if (content[0] !== known) return false;
    contents[file] = content;
    if (content[1]) onFingerprint();
  }
  const holds = (query: Query, file: string, answer: unknown) =>
    (query === "isFile" && answer && contents[file]?.[0]) || QUERIES[query](file) === answer;
  return Object.entries(answers).every(([query, files]) =>
    Object.entries(files).every(([file, answer]) => holds(query as Query, file, answer)),
  );
}

/** The compiler's file system. Each new result is added to `observations`. */
export class FileRecorder {
  observations = noObservations();
  /** False once a file has been read with two different texts. The observations then don't tell what was compiled. */
  isConsistent = true;
  readonly #known = noObservations();
  readonly #digests?: Observations["contents"];

  /** @param hashed Earlier observations. A file whose fingerprint still matches them is not hashed again. */
  constructor(earlier: Observations[] = [], hashed?: Observations) {
    this.#digests = hashed?.contents;
    for (const observations of earlier) this.adopt(observations);
    this.observations = noObservations();
  }

  /** The digest of a file that has been read. */
  digestOf(file: string): string | undefined {
    return this.#known.contents[file]?.[0];
  }

  readonly readFile = (file: string): string | undefined => this.#read(file)?.toString();

  readonly fileExists = (file: string): boolean => this.query("isFile", file);

  /** A file's text as UTF-8, or undefined if the text isn't valid Unicode. */
  readBytes(file: string): Buffer | undefined {
    const text = this.#read(file);
    if (typeof text !== "string") return text;
    return Buffer.from(text).toString() === text ? Buffer.from(text) : undefined;
  }

  /** Records the file names in `folders` and below, so that a new file there is noticed. */
  listTrees(folders: string[]): void {
    for (const folder of folders) {
      const names = this.query("names", folder).split("/");
      const searched = names.filter((name) => name && name !== "node_modules" && !name.startsWith("."));
      const below = searched.map((name) => path.join(folder, name)).filter((one) => this.query("isFolder", one));
      const real = (one: string) => this.query("realPath", one) + path.sep;
      // Skips a symbolic link to an ancestor folder, which would recurse forever.
      this.listTrees(below.filter((one) => !real(folder).startsWith(real(one))));
    }
  }

  /** Adds observations that have just been validated, as if this recorder had made them. */
  adopt({ contents, answers }: Observations): void {
    for (const file in contents) {
      const known = this.digestOf(file);
      if (known === undefined) this.#known.contents[file] = this.observations.contents[file] = contents[file];
      else if (known !== contents[file][0]) this.isConsistent = false;
    }
    for (const query of Object.keys(answers) as Query[]) {
      const [known, given] = [this.#known.answers[query], answers[query]];
      for (const file in given) {
        if (known[file] === undefined) known[file] = this.observations.answers[query][file] = given[file];
        else if (known[file] !== given[file]) this.isConsistent = false;
      }
    }
  }

  /** All observations, apart from the contents of `files`. */
  allExcept(files: string[]): Observations {
    const contents = { ...this.#known.contents };
    for (const file of files) delete contents[file];
    return { contents, answers: this.#known.answers };
  }

  #read(file: string): Buffer | string | undefined {
    const [text, content] = readContent(file, this.#known.contents[file] ?? this.#digests?.[file]);
    const known = this.digestOf(file);
    if (known === undefined) this.#known.contents[file] = this.observations.contents[file] = content;
    else if (known !== content[0]) this.isConsistent = false;
    return text;
  }

  query<Q extends Query>(query: Q, file: string): ReturnType<(typeof QUERIES)[Q]> {
    const known: Record<string, any> = this.#known.answers[query];
    const learned: Record<string, any> = this.observations.answers[query];
    return (known[file] ??= learned[file] = QUERIES[query](file));
  }
}
