// What `require("ferrule")` gives. The compiler makes re-exports read-only, and tests stub these functions, so the
// exports are copied into plain objects.

import { isSwitchedOff } from "./generated-switch";
import { loadOfficial } from "./official";
import { UNSUPPORTED, unsupported } from "./unsupported";

function asModule(members: object): object {
  return Object.defineProperty(members, "__esModule", { value: true });
}

// Node finds the names that an ES module may import by looking for exactly this form.
module.exports = { ...require("./index") };

const stubs = Object.fromEntries(UNSUPPORTED.map((name) => [name, unsupported(name)]));
module.exports.runtime = asModule({ ...stubs, ...module.exports.runtime });
if (isSwitchedOff()) Object.assign(module.exports, loadOfficial());
asModule(module.exports);
