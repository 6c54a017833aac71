import pulumi from "@pulumi/pulumi";
import { isDryRun } from "@pulumi/pulumi/runtime/index.js";

import lab from "../lab.js";

export default async () => ({ id: new lab.Thing("thing", { token: pulumi.secret("s") }).id, preview: isDryRun() });
