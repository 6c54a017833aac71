const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const other = new pulumi.StackReference("org/network/prod");
const named = new pulumi.StackReference("named", { name: pulumi.output("org/network/dev") });
new Thing("user", {
  region: other.getOutput("region"),
  password: other.requireOutput("password"),
  none: named.getOutput("none"),
  all: other.outputs,
});
module.exports = async () => ({
  count: await other.getOutputValue("count"),
  subnets: await other.requireOutputValue("subnets"),
  details: [await other.getOutputDetails("region"), Object.keys(await other.getOutputDetails("password"))],
  copies: other.getOutput("subnets").apply((it) => [it.push("c"), other.getOutput("subnets"), other.outputs.subnets]),
  refused: await other.getOutputValue("password").catch(() => "refused"),
});
