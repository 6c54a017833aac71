const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const source = new Thing("source", { size: 1 });
const triggers = {
  plain: { a: [1] },
  zero: 0,
  known: source.size,
  unknown: source.id,
  secret: pulumi.secret("s"),
  promised: Promise.resolve(2),
};
for (const [name, replacementTrigger] of Object.entries(triggers)) new Thing(name, {}, { replacementTrigger });
