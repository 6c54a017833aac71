// Starts a program from the official launcher's command line. The preload runs this in place of that launcher, and
// `ferrule plan` runs it directly.

import { main } from "./process/main";
import { redirect } from "./process/redirect";

redirect(main);
main();
