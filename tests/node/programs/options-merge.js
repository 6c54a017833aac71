const pulumi = require("@pulumi/pulumi");
const { Thing, Group, Provider } = require("./lab");

const [a, b] = [new Thing("a"), new Thing("b")];
const [lab, other, newer] = [new Provider("lab"), new Provider("other", "other"), new Provider("newer")];
const base = { dependsOn: a, ignoreChanges: ["x"], protect: true, version: "1.0.0", aliases: [{ name: "one" }] };
new Thing(
  "merged",
  {},
  pulumi.mergeOptions(base, {
    dependsOn: pulumi.output([b]),
    ignoreChanges: ["x", "y"],
    protect: undefined,
    aliases: undefined,
  }),
);
new Thing("alone", {}, pulumi.mergeOptions(undefined, base));
const group = new Group("group", {}, pulumi.mergeOptions({ providers: [lab, other] }, { providers: { lab: newer } }));
new Thing("child", {}, { parent: group });
exports.keys = Object.keys(pulumi.mergeOptions({ providers: [] }, { id: "i" }));
