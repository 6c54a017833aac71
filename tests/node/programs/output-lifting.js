const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing("thing", { spec: { ports: [{ port: 80 }], name: "web", none: null } });
const partly = pulumi.output({ known: 1, unknown: thing.id, deep: { unknown: thing.computed } });
new Thing("lifted", {
  port: thing.spec.ports[0].port,
  count: thing.spec.ports.length,
  letter: thing.spec.name[1],
  beyond: thing.spec.none.x.y,
  known: partly.known,
  unknown: partly.unknown,
  deep: partly.deep.unknown.more,
  probes: [typeof partly.then, typeof partly.__x, typeof partly.doNotCapture, "apply" in partly],
});
