// Starts a program as the official launcher's command line would, without that launcher. `ferrule plan` runs this.

import { main } from "./process/main";
import { redirect } from "./process/redirect";

redirect(main);
main();
