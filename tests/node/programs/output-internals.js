const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

// What published packages reach for, though it is not in the declarations.
const thing = new Thing("thing", { size: 1 });
const partly = pulumi.output({ id: thing.id });
const rebuilt = new pulumi.Output(
  thing.size.resources(),
  thing.size.promise(),
  thing.size.isKnown,
  Promise.resolve(true),
  thing.size.allResources(),
);
new Thing("copy", { rebuilt, withUnknowns: partly.apply((value) => pulumi.containsUnknowns(value), true) });
module.exports = async () => ({
  known: await partly.isKnown,
  value: (await partly.promise()) ?? "none",
  marked: pulumi.isUnknown((await partly.promise(true)).id),
  sources: [...(await pulumi.getAllResources(partly))].map((one) => [
    one.__name,
    pulumi.resourceName(one),
    pulumi.resourceType(one),
  ]),
  isOutput: [partly, {}, null].map(pulumi.Output.isInstance),
});
