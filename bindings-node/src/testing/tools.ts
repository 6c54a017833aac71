// The native module behind the `ferrule` command and the test stack, in ../../tools. A deployment never loads it.

import path = require("node:path");

import { loadAddon } from "../values/platform";
import type { Addon } from "./generated-tools";

/** The folder of the npm package. */
export const PACKAGE = path.join(__dirname, "..", "..", "..");

export function loadTools(): Addon {
  return loadAddon("ferrule-tools") as Addon;
}
