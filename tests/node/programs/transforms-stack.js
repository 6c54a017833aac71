const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

new Thing("made-before-the-transform");
pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props: { ...props, tags: { team: "a" } }, opts }));
exports.tags = new Thing("made-after").tags;
