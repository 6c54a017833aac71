// The folders of the user's cache. An entry is written as a draft, whose name ends in a dot and its writer's process id.

import fs = require("node:fs");
import { homedir } from "node:os";
import path = require("node:path");

/** A draft lasts milliseconds. After this long, a process with its writer's id is another one. */
const DRAFT_LIFE_MS = 3_600_000;

export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function privateFolder(name: string): string | undefined {
  const { FERRULE_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return attempt(() => {
    const base = FERRULE_CACHE_DIR || path.join(XDG_CACHE_HOME || LOCALAPPDATA || `${homedir()}/.cache`, "ferrule");
    const folder = path.resolve(base, name);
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

/** One of the cache's folders, unless it can't be made or someone else could write to it. */
export function cacheFolder(name: string): string | undefined {
  const folder = privateFolder(name);
  if (folder) removeAbandonedDrafts(folder);
  return folder;
}
