const pulumi = require("@pulumi/pulumi");

function nested(depth, wrap = (k) => ({ k })) {
  let value = "core";
  for (let level = 0; level < depth; level++) value = wrap(value);
  return value;
}

function cyclic() {
  const value = { items: [] };
  value.items.push(value);
  return value;
}

const VALUES = {
  "deep map": () => nested(200),
  "deep list": () => nested(200, (inner) => [inner]),
  "long text": () => "x".repeat(50_000_000),
  "too deep": () => nested(100_000),
  cyclic,
  exploding: () => nested(60, (inner) => [inner, inner]),
  "too big": () => Array(4000).fill("x".repeat(1_000_000)),
  lossy: () => ({ exact: 2 ** 53, big: 10n, date: new Date(0), list: [0, new Map([["a", 1]])], buffer: Buffer.from("hi") }),
  surrogate: () => ({ text: "a\ud800b" }),
  object: () => ({ item: Symbol("item") }),
  small: () => 1,
};
const OPTIONS = {
  protect: { protect: "yes" },
  ignoreChanges: { ignoreChanges: [1] },
  parent: { parent: "network" },
  dependsOn: { dependsOn: ["network"] },
  customTimeouts: { customTimeouts: 5 },
  unknown: { ignoreChange: ["payload"] },
};

const value = VALUES[process.env.CASE]();
const route = process.env.ROUTE;
if (route === "export") {
  exports.payload = value;
} else if (route === "invoke") {
  pulumi.runtime.invokeOutput("lab:index:look", { payload: value });
} else {
  let payload = value;
  if (route === "output") payload = pulumi.output(value);
  if (route === "apply") payload = pulumi.output(false).apply(() => value);
  const opts = OPTIONS[process.env.OPTION];
  const holder = new pulumi.CustomResource("lab:index:Thing", "holder", { payload }, opts);
  new pulumi.CustomResource("lab:index:Thing", "reader", { payload: holder.payload.apply((echoed) => echoed) });
}
