const pulumi = require("@pulumi/pulumi");
const { Thing, Group } = require("./lab");

const old = new Group("old");
const group = new Group("group", {}, { aliases: [{ name: "former" }] });
new Thing(
  "child",
  {},
  {
    parent: group,
    aliases: [
      "urn:pulumi:dev::project::lab:index:Thing::was",
    "urn:pulumi:dev::project::lab:index:Thing::was",
      { name: pulumi.output("renamed") },
      { type: "lab:old:Thing", stack: "s", project: "p" },
      { parent: old },
      { parent: old.urn },
      { parent: pulumi.rootStackResource },
      Promise.resolve({ name: "promised" }),
    ],
  },
);
exports.urns = [
  pulumi.createUrn("n", "a:b:C"),
  pulumi.createUrn("n", "a:b:C", group),
  pulumi.createUrn(pulumi.output("n"), "a:b:C", undefined, "p", "s"),
];
