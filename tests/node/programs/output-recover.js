const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing("thing", { size: 1 });
const broken = thing.size.apply(() => {
  throw new Error("no");
});
new Thing("recovered", {
  message: pulumi.recover(
    broken.apply((value) => value),
    (error) => pulumi.secret(error.message),
  ),
  untouched: pulumi.recover(thing.size, () => 0),
});
