// For `tsc`: the official types have this option only if Ferrule's declarations reach this package's copy of them.

import type * as pulumi from "@pulumi/pulumi";
import "ferrule";

export const options: pulumi.CustomResourceOptions = { ignoreAllExcept: ["tags"] };
