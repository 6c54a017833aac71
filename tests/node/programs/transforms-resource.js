const pulumi = require("@pulumi/pulumi");
const { Thing, Group, Provider } = require("./lab");

const other = new Thing("other");
const edit = async ({ custom, name, props, opts }) => ({
  props: { ...props, by: pulumi.output(name), custom, unset: [opts.protect, opts.ignoreChanges, opts.version] },
  opts: pulumi.mergeOptions(opts, { ignoreChanges: ["by"], deletedWith: other }),
});
const group = new Group("group", {}, { transforms: [edit, () => undefined] });
const options = {
  parent: group,
  provider: new Provider("east"),
  dependsOn: other,
  aliases: [{ name: "was" }],
  customTimeouts: { create: "1m" },
};
exports.by = new Thing("child", { token: { a: pulumi.secret("s") }, unknown: other.id }, options).by;
