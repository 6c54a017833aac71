// Starts a program as the official launcher's command line would, without that launcher. `ferrule plan` runs this.

import { main } from "./launcher/main";
import { redirect } from "./launcher/redirect";

redirect(main);
main();
