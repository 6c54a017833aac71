// Keeps Ferrule and the official SDK from both making resources in one process. Each would register a part of the
// stack, without knowing the other's parents, providers or failures.

import { existsSync, readFileSync } from "node:fs";
import path = require("node:path");

import { ownError, RunError } from "../values/errors";
import { hasLauncher, missingInternal, officialFolder } from "./official";

const PRELOAD =
  "Start the process with `--require ferrule/register`, or set FERRULE=off to use the official SDK alone.";
const ADVICE =
  "Add `nodeargs: --require ferrule/register` under `runtime.options` in Pulumi.yaml, or preload ferrule/register " +
  "in the test runner. To use the official SDK alone, set FERRULE=off.";

/** The official SDK keeps its state in these globals, in every copy and version of it. */
const globals = globalThis as { globalStore?: object; asyncLocalStorage?: { getStore(): unknown } };

/** The fields of that state that the official SDK reads only when it registers a resource. */
const READ_TO_REGISTER = ["stackResource", "supportsAliasSpecs"];

/** The private names that these guards rely on, by the official file that must contain them. */
const PRIVATE_NAMES = {
  "runtime/state.js": ["globalStore", "asyncLocalStorage", "stackResource", "getStackResource"],
  "resource.js": ["getStackResource"],
};

let namesChecked = false;

/** Throws if the official package has dropped one of those names. The files are searched, since loading is slow. */
export function checkPrivateNames(): void {
  const folder = namesChecked ? undefined : officialFolder();
  if (!folder) return;
  for (const [name, words] of Object.entries(PRIVATE_NAMES)) {
    const file = path.join(folder, name);
    const text = existsSync(file) ? readFileSync(file, "latin1") : "";
    const missing = words.find((word) => !new RegExp(`\\.${word}\\b`).test(text));
    if (missing) throw missingInternal(`${missing} in ${name}`);
  }
  namesChecked = true;
}

/** Makes the official SDK throw when it creates a resource. `onAttempt` is called even if the error is caught. */
export function blockOfficialResources(onAttempt: (error: Error) => void): void {
  const refuse = () => {
    const error = ownError(
      "not-on-ferrule",
      `the official SDK is making resources in a process that Ferrule runs. ${ADVICE}`,
    );
    onAttempt(error);
    throw error;
  };
  let store: object | undefined;
  const keep = (value: object | undefined) => {
    store = value;
    for (const name of value ? READ_TO_REGISTER : []) {
      Object.defineProperty(value, name, { get: refuse, set() {}, configurable: true, enumerable: false });
    }
  };
  keep(globals.globalStore);
  Object.defineProperty(globals, "globalStore", { get: () => store, set: keep, configurable: true });
}

/** Throws if this code is part of a deployment that Ferrule's launcher didn't start on this thread. */
export function refuseForeignDeployment(): void {
  if (!hasLauncher()) return;
  if (!require("node:worker_threads").isMainThread)
    throw ownError("invalid-use", "resources can't be made in a worker thread; use the main thread");
  if (process.send) throw ownError("invalid-use", "resources can't be made in a child process; use the program's own");
  throw ownError("not-on-ferrule", `the program uses Ferrule, but the official SDK started it. ${ADVICE}`, RunError);
}

/** Whether this code is part of an inline program of the Automation API that the official SDK runs. */
export function isInOfficialInlineProgram(): boolean {
  return globals.asyncLocalStorage?.getStore() !== undefined;
}

/** Throws inside an inline program that the official SDK runs. */
export function refuseOfficialInlineProgram(): void {
  if (!isInOfficialInlineProgram()) return;
  throw ownError("not-on-ferrule", `this inline program uses Ferrule, but the official SDK runs it. ${PRELOAD}`);
}
