// Keeps V8's most expensive optimizer away from a short type check. Turbofan took a fifth of such a run's CPU, on other
// threads, for code that was ready only when the check was over. V8's quicker optimizer, Maglev, still runs.

import v8 = require("node:v8");

/** The versions of V8, in Node 24 to 26, on which this was tried. In older ones, Node may not have Maglev. */
const VERSIONS = /^1[34]\./;

/** A check that has taken this long is likely to gain from Turbofan. */
let millisecondsLeft = VERSIONS.test(process.versions.v8) ? 2000 : 0;

export function withoutTurbofan<T>(action: () => T): T {
  if (millisecondsLeft <= 0) return action();
  const [start, flags] = [performance.now(), v8.cachedDataVersionTag()];
  v8.setFlagsFromString("--no-turbofan");
  // The tag is a digest of the flags. If it is the same, the user has turned Turbofan off, and it must stay off.
  const wasOn = v8.cachedDataVersionTag() !== flags;
  try {
    return action();
  } finally {
    if (wasOn) v8.setFlagsFromString("--turbofan");
    millisecondsLeft -= performance.now() - start;
  }
}
