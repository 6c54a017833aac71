const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

for (let i = 0; i < 12; i++) new Thing(`made-before-the-transform-${i}`);
pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props: { ...props, tags: { team: "a" } }, opts }));
exports.tags = new Thing("made-after").tags;
