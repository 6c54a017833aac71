const pulumi = require("@pulumi/pulumi");
const { Thing, Group } = require("./lab");

const tag =
  (label) =>
  ({ props, opts }) => ({ props: { ...props, trail: [...(props.trail ?? []), label] }, opts });
new Thing("before");
pulumi.runtime.registerStackTransformation(tag("stack"));
const group = new Group("group", {}, { transformations: [tag("group"), () => undefined] });
const protect = ({ type, name, props, opts }) => ({
  props: { ...props, seen: `${type}/${name}` },
  opts: pulumi.mergeOptions(opts, { protect: true }),
});
const child = new Thing("child", {}, { parent: group, transformations: [tag("own"), protect] });
exports.trail = new Thing("grandchild", {}, { parent: child }).trail;
