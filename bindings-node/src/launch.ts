// Starts a program as the official launcher's command line would. The preload runs this in that launcher's place, and
// `ferrule plan` runs it directly.

import { redirect } from "./process/redirect";
import { tuneForOneRun } from "./run/tuning";

// Loading the rest is already enough to set V8's optimizer to work.
tuneForOneRun();
const { main } = require("./process/main") as typeof import("./process/main");

redirect(main);
main();
