// Starts a program as the official launcher's command line would. The preload runs this in that launcher's place, and
// `ferrule plan` runs it directly.

import { main } from "./process/main";
import { redirect } from "./process/redirect";

redirect(main);
main();
