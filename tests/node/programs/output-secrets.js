const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing(
  "thing",
  { inside: { a: pulumi.secret(1), b: 2 }, whole: pulumi.output({ a: pulumi.secret(1) }), plain: "p" },
  { additionalSecretOutputs: ["plain"] },
);
new Thing("next", {
  spread: thing.inside.b,
  marked: thing.plain,
  opened: pulumi.unsecret(thing.whole),
  unknown: pulumi.secret(thing.id),
  nothing: pulumi.secret(undefined),
  asked: pulumi.isSecret(thing.inside),
  text: pulumi.interpolate`${thing.plain}!`,
});
