// What `require("ferrule")` gives. The compiler makes re-exports read-only, and tests stub these functions, so the
// exports are copied into plain objects.

import { UNSUPPORTED, unsupported } from "./api/unsupported";
import { isSwitchedOff } from "./process/generated-switch";
import { guardOfficialOptions, refuseSwitchedOff } from "./process/switched-off";
import { watchNames } from "./run/newer";
import { loaderState, isOfficialHost, loadOfficial, NAMESPACES } from "./run/official";

function asModule(members: object): object {
  return Object.defineProperty(members, "__esModule", { value: true });
}

// Node detects the named exports for ES modules only if the assignment has exactly this form.
module.exports = { ...require("./index") };

const stubs = Object.fromEntries(UNSUPPORTED.map((name) => [name, unsupported(name)]));
module.exports.runtime = asModule({ ...stubs, ...module.exports.runtime });
if (!loaderState.redirecting) guardOfficialOptions();
if (isSwitchedOff() || isOfficialHost) {
  Object.assign(module.exports, loadOfficial(), { lifecycle: () => refuseSwitchedOff("`lifecycle`") });
} else for (const name of ["", ...NAMESPACES]) watchNames(name ? module.exports[name] : module.exports, name);
loaderState.sdk = asModule(module.exports);
