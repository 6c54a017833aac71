// A resource of the program's own, and one that a remote component makes. INPUTS holds their inputs.

const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");
const ferrule = require("ferrule");

const inputs = JSON.parse(process.env.INPUTS);
const ignoreAllExcept = ["cluster", "networkConfiguration.subnets"];
new aws.ecs.TaskSet("own", { ...inputs, service: "web" }, { ignoreAllExcept });
ferrule.lifecycle({ type: "aws:ecs:Service", ignoreChanges: ["taskDefinition"] });
new pulumi.ComponentResource("lab:index:Fleet", "fleet", inputs, {}, true);
