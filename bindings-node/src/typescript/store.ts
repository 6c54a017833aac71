// The cache's folder. It is the user's alone, an entry appears whole or not at all, and a run never depends on it.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { threadId } from "node:worker_threads";

/** A draft lasts milliseconds. After this long, a process with its writer's id is another one. */
const DRAFT_LIFE_MS = 3_600_000;

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64url");
}

export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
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

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removing a draft that is still wanted would only cost its writer the entry. */
function removeAbandonedDrafts(folder: string): void {
  for (const name of attempt(() => fs.readdirSync(folder)) ?? []) {
    const writer = Number(/\.(\d+)$/.exec(name)?.[1]);
    if (!writer) continue;
    const draft = path.join(folder, name);
    attempt(() => {
      if (!isRunning(writer) || fs.statSync(draft).mtimeMs < Date.now() - DRAFT_LIFE_MS) fs.unlinkSync(draft);
    });
  }
}

export class Store {
  readonly #folder = privateFolder();

  constructor() {
    if (this.#folder) removeAbandonedDrafts(this.#folder);
  }

  /** The entry `name`, if it is undamaged and was written with the same `stamp`. */
  read(name: string, stamp = ""): Buffer | undefined {
    const entry = this.#folder && attempt(() => fs.readFileSync(`${this.#folder}/${name}`));
    if (!entry) return undefined;
    const start = entry.indexOf("\n") + 1;
    const body = entry.subarray(start);
    return entry.toString("utf8", 0, start) === `${digest(body)}${stamp}\n` ? body : undefined;
  }

  /** @param name May start with a folder, which is made. */
  write(name: string, body: string | Buffer, stamp = ""): void {
    if (!this.#folder) return;
    const file = path.join(this.#folder, name);
    const draft = path.join(this.#folder, `${path.basename(name)}-${threadId}.${process.pid}`);
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      fs.writeFileSync(draft, Buffer.concat([Buffer.from(`${digest(body)}${stamp}\n`), Buffer.from(body)]), {
        mode: 0o600,
      });
      fs.renameSync(draft, file);
    } catch {
      attempt(() => fs.unlinkSync(draft));
    }
  }
}
