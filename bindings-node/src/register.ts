// The preload: `node --require ferrule/register`, or a test runner's set-up file.

import path = require("node:path");

import { isSwitchedOff } from "./process/generated-switch";
import { automation, redirect, replacementFor } from "./process/redirect";
import { guardOfficialOptions, refuseOwnSettings } from "./process/switched-off";
import { isOfficialHost, OFFICIAL } from "./run/official";

/** Jest gives every module this variable. It has a module system of its own, which the redirect can't reach. */
declare const jest:
  { doMock(name: string, factory: () => unknown): void; requireActual(name: string): any } | undefined;

if (isSwitchedOff() || isOfficialHost) {
  refuseOwnSettings();
  guardOfficialOptions();
  // The official launcher mistakes any `--require` for a loader, and would then not compile TypeScript ES modules.
  const at = process.execArgv.indexOf("ferrule/register");
  if (at > 0) process.execArgv.splice(at - 1, 2);
} else if (typeof jest === "undefined") {
  redirect(() => require("./launch"));
} else {
  for (const subpath of ["", "asset", "dynamic", "log", "output", "resource", "runtime", "runtime/index", "utils"]) {
    jest.doMock(`${OFFICIAL}/${subpath}`.replace(/\/$/, ""), () => replacementFor(subpath));
  }
  const load = (name: string) => jest.requireActual(path.posix.join(OFFICIAL, "automation", name));
  jest.doMock(`${OFFICIAL}/automation/server`, () => automation().serveInlinePrograms(load("server"), load));
}
