const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

module.exports = async () => {
  await new Promise((resolve) => setTimeout(resolve, 10));
  const thing = new Thing("thing", { size: 1 });
  return pulumi.output({ size: thing.size });
};
