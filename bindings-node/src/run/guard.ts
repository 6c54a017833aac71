// Two SDKs in one process would each register a part of the stack, with neither knowing the other's parents,
// providers or failures.

import { existsSync, readFileSync } from "node:fs";
import path = require("node:path");

import { RunError } from "../values/errors";
import { label } from "../values/generated-codes";
import { hasLauncher, missingInternal, officialFolder } from "./official";

const PRELOAD =
  "Start the process with `--require ferrule/register`, or set FERRULE=off to use the official SDK alone.";
const MEND =
  "Add `nodeargs: --require ferrule/register` under `runtime.options` in Pulumi.yaml, or preload ferrule/register " +
  "in the test runner. To use the official SDK alone, set FERRULE=off.";

/** The official SDK keeps its state in these globals, in every copy and version of it. */
const globals = globalThis as { globalStore?: object; asyncLocalStorage?: { getStore(): unknown } };

/** What only its registration of a resource reads from that state. */
const READ_TO_REGISTER = ["stackResource", "supportsAliasSpecs"];

/** The private names that the guards in this file rest on, by the official file that has to use each. */
const PRIVATE_NAMES = {
  "runtime/state.js": ["globalStore", "asyncLocalStorage", "stackResource", "getStackResource"],
  "resource.js": ["getStackResource"],
};

let namesChecked = false;

/** Throws if the installed official package has lost one of those names. Loading it would take too long, so it is read. */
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

/** From now on, making a resource with the official SDK throws. `onAttempt` hears of it even if that is caught. */
export function blockOfficialResources(onAttempt: (error: Error) => void): void {
  const refuse = () => {
    const error = new Error(
      label("not-on-ferrule", `ferrule: the official SDK is making resources in a process that Ferrule runs. ${MEND}`),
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
    throw new Error(label("invalid-use", "ferrule: resources can't be made in a worker thread; use the main thread"));
  if (process.send)
    throw new Error(label("invalid-use", "ferrule: resources can't be made in a child process; use the program's own"));
  throw new RunError(
    label("not-on-ferrule", `ferrule: the program uses Ferrule, but the official SDK started it. ${MEND}`),
  );
}

/** Whether this code is part of an inline program of the Automation API that the official SDK runs. */
export function isInOfficialInlineProgram(): boolean {
  return globals.asyncLocalStorage?.getStore() !== undefined;
}

/** Throws inside such a program. */
export function refuseOfficialInlineProgram(): void {
  if (!isInOfficialInlineProgram()) return;
  throw new Error(
    label("not-on-ferrule", `ferrule: this inline program uses Ferrule, but the official SDK runs it. ${PRELOAD}`),
  );
}
