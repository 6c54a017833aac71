// Reads each of the N outputs of another stack once.
const pulumi = require("@pulumi/pulumi");

const network = new pulumi.StackReference("organization/network/dev");
exports.subnets = Array.from({ length: Number(process.env.N) }, (_, i) => network.getOutput(`subnet${i}`));
