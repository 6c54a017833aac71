// Whether Ferrule is the SDK of this process.

import { Resource } from "../api/resource";
import { isInOfficialInlineProgram } from "../run/guard";
import { loaderState, hasLauncher, isOfficialHost, OFFICIAL } from "../run/official";
import { Run } from "../run/run";
import { label } from "../values/generated-codes";
import { BUN, ELSEWHERE, isSwitchedOff, NODEARGS, NOT_PRELOADED, VARIABLE } from "./generated-switch";
import { exitAtOnce } from "./switched-off";

declare const jest: unknown;

/** The variable is read once, when the package is loaded. */
const wasOff = isSwitchedOff();

const IN_PLUGIN =
  "ferrule.require: this code is not on Ferrule: the official SDK runs component packages and other plugins. " +
  "To mend it: make the call in the program's entry point";

function refusal(): string | undefined {
  if (wasOff) return VARIABLE;
  if (isOfficialHost) return label("not-on-ferrule", IN_PLUGIN);
  if ("bun" in process.versions) return BUN;
  // In a deployment that Ferrule runs, any copy of the official SDK is stopped when it makes a resource.
  if (Run.current().deploys) return undefined;
  if (hasLauncher()) return require("node:worker_threads").isMainThread && !process.send ? NODEARGS : ELSEWHERE;
  const answersImports =
    typeof jest === "undefined"
      ? loaderState.redirecting && !loaderState.late
      : require(OFFICIAL).Resource === Resource;
  return answersImports && !isInOfficialInlineProgram() ? undefined : NOT_PRELOADED;
}

/** Whether Ferrule is the SDK that registers this program's resources, those of provider packages too. */
export function isActive(): boolean {
  return refusal() === undefined;
}

/**
 * Ends the run, with the cause and the fix, unless {@link isActive}. Call it before making any resource.
 *
 * In a deployment, inline ones included, it ends the process with status 1, so that nothing can catch it. Anywhere
 * else it throws.
 */
function requireFerrule(): void {
  const message = refusal();
  if (message === undefined) return;
  if (!hasLauncher() && !isInOfficialInlineProgram()) throw new Error(message);
  exitAtOnce(message);
}

export { requireFerrule as require };
