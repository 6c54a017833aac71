const pulumi = require("@pulumi/pulumi");

const mode = process.env.MODE;
const thing = (name, props, opts) => new pulumi.CustomResource("lab:index:Thing", name, props, opts);

const first = thing("first", { size: 1 });
first.id.apply((id) => {
  if (mode === "apply") throw new Error("thrown in apply");
  if (mode === "exit") process.exit(0);
  thing("late", { first: id });
});
if (mode === "throw") throw new Error("thrown at the top");
const reader = thing("reader", { first: first.id });
thing("indirect", { reader: reader.id.apply((id) => id.toUpperCase()) });
thing("ordered", {}, { dependsOn: [first] });
const other = thing("other", {});
thing("other-reader", { other: other.id });
