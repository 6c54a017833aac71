// The entries of the TypeScript cache. Each appears whole or not at all, and a run never depends on one.

import { createHash } from "node:crypto";
import fs = require("node:fs");
import path = require("node:path");
import { threadId } from "node:worker_threads";

import { attempt, cacheFolder } from "../run/cache-folder";

/** The package's version, and a number that changes with the layout of entries. */
export const FORMAT = [require("../../../package.json").version, 3].join();

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64url");
}

export class Store {
  readonly #folder = cacheFolder("typescript");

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
