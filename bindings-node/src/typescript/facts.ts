// What the compiler learned from the file system, and whether it is still so.

import { isUtf8 } from "node:buffer";
import fs = require("node:fs");
import path = require("node:path");

import { attempt } from "../run/cache-folder";
import { digest } from "./store";

/** A file's times are trusted to show a later edit only if they were this old when it was read. */
const TIMESTAMP_SLACK_MS = 2000;

function stat(file: string): fs.Stats | undefined {
  return attempt(() => fs.statSync(file, { throwIfNoEntry: false }));
}

function fingerprint(stats: fs.Stats | undefined): string {
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "";
}

/** The questions that the compiler asks, other than for a file's content. */
const QUESTIONS = {
  isFile: (file: string) => stat(file)?.isFile() ?? false,
  isFolder: (file: string) => stat(file)?.isDirectory() ?? false,
  realPath: (file: string) => attempt(() => fs.realpathSync.native(file)) ?? file,
  /** For a file that is too large to hash. */
  fingerprint: (file: string) => fingerprint(stat(file)),
  names: (folder: string) => attempt(() => fs.readdirSync(folder).sort().join("/")) ?? "",
};

type Question = keyof typeof QUESTIONS;

/** The digest of a file's text and, if that can be trusted, the file's fingerprint. */
type Content = [string, string?];

export interface Facts {
  contents: Record<string, Content>;
  answers: Record<Question, Record<string, string | boolean>>;
}

export function noFacts(): Facts {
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

/** The digest is of the very text that is returned, so no edit can come between the two. */
function readContent(file: string, known?: Content): [Buffer | string | undefined, Content] {
  const stats = stat(file);
  const isSettled = stats && stats.ctimeMs < Date.now() - TIMESTAMP_SLACK_MS;
  const bytes = attempt(() => fs.readFileSync(file));
  if (!bytes) return [undefined, [""]];
  // Bytes that already are the text in UTF-8 have its digest, and most are never decoded.
  const text = bytes[0] !== 0xef && isUtf8(bytes) ? bytes : decode(bytes);
  if (known?.[1] && known[1] === fingerprint(stat(file))) return [text, known];
  return [text, isSettled ? [digest(text), fingerprint(stats)] : [digest(text)]];
}

/** @param onFingerprint Hears that a file gained a fingerprint, which is worth storing. */
export function stillTrue({ contents, answers }: Facts, onFingerprint: () => void): boolean {
  for (const [file, [known, trusted]] of Object.entries(contents)) {
    if (trusted && trusted === fingerprint(stat(file))) continue;
    const [, content] = readContent(file);
    if (content[0] !== known) return false;
    contents[file] = content;
    if (content[1]) onFingerprint();
  }
  const holds = (question: Question, file: string, answer: unknown) =>
    (question === "isFile" && answer && contents[file]?.[0]) || QUESTIONS[question](file) === answer;
  return Object.entries(answers).every(([question, files]) =>
    Object.entries(files).every(([file, answer]) => holds(question as Question, file, answer)),
  );
}

/** The compiler's view of the file system. It adds whatever is new to `facts`. */
export class Witness {
  facts = noFacts();
  /** False once a file has had two texts, since the facts then don't tell what was compiled. */
  isConsistent = true;
  readonly #known = noFacts();
  readonly #digests?: Facts["contents"];

  /** @param hashed Spares the hashing of files that still have their fingerprint in it. */
  constructor(earlier: Facts[] = [], hashed?: Facts) {
    this.#digests = hashed?.contents;
    for (const { contents, answers } of earlier) {
      Object.assign(this.#known.contents, contents);
      for (const question of Object.keys(answers) as Question[]) {
        Object.assign(this.#known.answers[question], answers[question]);
      }
    }
  }

  /** The digest of a file that has been read. */
  digestOf(file: string): string | undefined {
    return this.#known.contents[file]?.[0];
  }

  read(file: string): string | undefined {
    return this.#read(file)?.toString();
  }

  /** A file's text in UTF-8, if that can hold it. */
  readBytes(file: string): Buffer | undefined {
    const text = this.#read(file);
    if (typeof text !== "string") return text;
    return Buffer.from(text).toString() === text ? Buffer.from(text) : undefined;
  }

  /** Learns the names in `folders` and below, so that a file that is added there is noticed. */
  listTrees(folders: string[]): void {
    for (const folder of folders) {
      const names = this.ask("names", folder).split("/");
      const searched = names.filter((name) => name && name !== "node_modules" && !name.startsWith("."));
      const below = searched.map((name) => path.join(folder, name)).filter((one) => this.ask("isFolder", one));
      // A link may lead back up.
      this.listTrees(
        below.filter(
          (one) => !`${this.ask("realPath", folder)}${path.sep}`.startsWith(this.ask("realPath", one) + path.sep),
        ),
      );
    }
  }

  /** Takes over facts that have just been confirmed, as if it had learned them. */
  adopt({ contents, answers }: Facts): void {
    for (const file in contents) {
      const known = this.digestOf(file);
      if (known === undefined) this.#known.contents[file] = this.facts.contents[file] = contents[file];
      else if (known !== contents[file][0]) this.isConsistent = false;
    }
    for (const question of Object.keys(answers) as Question[]) {
      const [known, given] = [this.#known.answers[question], answers[question]];
      for (const file in given) {
        if (known[file] === undefined) known[file] = this.facts.answers[question][file] = given[file];
        else if (known[file] !== given[file]) this.isConsistent = false;
      }
    }
  }

  /** All that it knows, apart from what `files` say. */
  allBut(files: string[]): Facts {
    const contents = { ...this.#known.contents };
    for (const file of files) delete contents[file];
    return { contents, answers: this.#known.answers };
  }

  #read(file: string): Buffer | string | undefined {
    const [text, content] = readContent(file, this.#known.contents[file] ?? this.#digests?.[file]);
    const known = this.digestOf(file);
    if (known === undefined) this.#known.contents[file] = this.facts.contents[file] = content;
    else if (known !== content[0]) this.isConsistent = false;
    return text;
  }

  ask<Q extends Question>(question: Q, file: string): ReturnType<(typeof QUESTIONS)[Q]> {
    const known: Record<string, any> = this.#known.answers[question];
    const learned: Record<string, any> = this.facts.answers[question];
    return (known[file] ??= learned[file] = QUESTIONS[question](file));
  }
}
