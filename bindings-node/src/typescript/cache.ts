// Compiled TypeScript, kept with every fact about the file system that the compiler relied on.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

/** A file's times are trusted to show a later edit only if they were this old when it was read. */
const TIMESTAMP_SLACK_MS = 2000;

function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64url");
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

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
  names: (folder: string) => attempt(() => fs.readdirSync(folder).sort().join("/")) ?? "",
};

type Question = keyof typeof QUESTIONS;

/** One compiled file. */
export interface Compiled {
  code: string;
  sourceMap: string;
}

/** What the project's configuration says about loading, which is needed even when the compiler isn't. */
export interface Loading {
  allowJs: boolean;
  /** Modules to load first. */
  require: string[];
}

interface Entry {
  loading?: Loading;
  /** For each file that was read, its digest and, if that can be trusted, its fingerprint. */
  contents: Record<string, [string, string?]>;
  answers: Record<Question, Record<string, string | boolean>>;
  compiled: Record<string, Compiled>;
}

function readContent(file: string): Entry["contents"][string] {
  const stats = stat(file);
  const content = attempt(() => digest(fs.readFileSync(file))) ?? "";
  return stats && stats.ctimeMs < Date.now() - TIMESTAMP_SLACK_MS ? [content, fingerprint(stats)] : [content];
}

/** The cache's folder, unless it can't be made or someone else could write to it. */
function privateFolder(): string | undefined {
  const { FERRULE_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return attempt(() => {
    const base = FERRULE_CACHE_DIR || path.join(XDG_CACHE_HOME || LOCALAPPDATA || `${homedir()}/.cache`, "ferrule");
    const folder = path.resolve(base, "typescript");
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = fs.statSync(folder);
    return !process.getuid || (uid === process.getuid() && (mode & 0o077) === 0) ? folder : undefined;
  });
}

export class Cache {
  readonly #file: string | undefined;
  readonly #entry: Entry;
  #changed = false;

  /** @param key Everything but files that the output depends on. */
  constructor(key: unknown) {
    const folder = privateFolder();
    this.#file = folder && path.join(folder, digest(JSON.stringify(key)));
    const stored = this.#load();
    const answers = { isFile: {}, isFolder: {}, realPath: {}, names: {} };
    this.#entry = stored && this.#stillTrue(stored) ? stored : { contents: {}, answers, compiled: {} };
    if (this.#entry === stored) this.save();
  }

  get loading(): Loading | undefined {
    return this.#entry.loading;
  }

  set loading(loading: Loading) {
    this.#entry.loading = loading;
    this.#changed = true;
  }

  get(file: string): Compiled | undefined {
    return this.#entry.compiled[file];
  }

  set(file: string, compiled: Compiled): void {
    this.#entry.compiled[file] = compiled;
    this.#changed = true;
  }

  /** Makes the entry depend on a file's content. Call it before reading the file, so that a racing edit is caught. */
  noteContent(file: string): void {
    this.#entry.contents[file] ??= readContent(file);
  }

  /** Asks the file system a question, and makes the entry depend on the answer. */
  ask<Q extends Question>(question: Q, file: string): ReturnType<(typeof QUESTIONS)[Q]> {
    const answers: Record<string, any> = this.#entry.answers[question];
    return (answers[file] ??= QUESTIONS[question](file));
  }

  /** Stores the entry if that is possible. A run never depends on it. */
  save(): void {
    const file = this.#file;
    if (!file || !this.#changed) return;
    this.#changed = false;
    const body = JSON.stringify(this.#entry);
    attempt(() => {
      const draft = `${file}.${process.pid}`;
      fs.writeFileSync(draft, `${digest(body)}\n${body}`, { mode: 0o600 });
      fs.renameSync(draft, file);
    });
  }

  #load(): Entry | undefined {
    const [checksum, body] = attempt(() => fs.readFileSync(this.#file ?? "", "utf8"))?.split("\n") ?? [];
    return body && checksum === digest(body) ? JSON.parse(body) : undefined;
  }

  #stillTrue({ contents, answers }: Entry): boolean {
    for (const [file, [content, trusted]] of Object.entries(contents)) {
      if (trusted && trusted === fingerprint(stat(file))) continue;
      contents[file] = readContent(file);
      if (contents[file][0] !== content) return false;
      this.#changed ||= contents[file][1] !== undefined;
    }
    const holds = (question: Question, file: string, answer: unknown) =>
      (question === "isFile" && answer && file in contents && contents[file][0]) ||
      QUESTIONS[question](file) === answer;
    return Object.entries(answers).every(([question, files]) =>
      Object.entries(files).every(([file, answer]) => holds(question as Question, file, answer)),
    );
  }
}
