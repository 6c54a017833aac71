// The TypeScript loader's entries in the disk cache, which is implemented in declarations/src/cache.rs.

import { createHash } from "node:crypto";

import { addon } from "../values/native";

/** The package's version, and a number to change with the layout of entries. */
const FORMAT = [require("../../../package.json").version, 5].join();

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64url");
}

/** The entry `name`, if it is undamaged and was written with the same `stamp`. */
export function readCache(name: string, stamp = ""): Buffer | undefined {
  return addon.readCache(name, `${FORMAT} ${stamp}`) ?? undefined;
}

/** @param stamp Identifies the inputs from which `body` was made. */
export function writeCache(name: string, body: string | Buffer, stamp = ""): void {
  addon.writeCache(name, `${FORMAT} ${stamp}`, typeof body === "string" ? Buffer.from(body) : body);
}
