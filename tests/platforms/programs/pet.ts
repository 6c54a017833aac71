// A provider package's resource, with one path that works and one that is misspelt.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

const options = { replaceOnChanges: ["keepers.tier"], ignoreChanges: ["seperator"] };
const pet = new random.RandomPet("pét", { keepers: { tier: new pulumi.Config().require("tier") } }, options);
export const name: pulumi.Output<string> = pet.id;
