import * as pulumi from "@pulumi/pulumi";
import * as ferrule from "ferrule";

ferrule.require();

class Thing extends pulumi.CustomResource {}

// The official types have this option only if Ferrule's declarations find them.
new Thing("lab:index:Thing", "a", { on: ferrule.isActive() }, { descendants: [] });
