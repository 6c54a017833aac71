const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing("thing", { text: '{"b":1,"a":[2]}' });
exports.plain = pulumi.jsonStringify({ z: thing.id, a: 1.0, é: undefined });
exports.pretty = pulumi.jsonStringify(
  { keep: thing.text, drop: 1 },
  (key, value) => (key === "drop" ? undefined : value),
  2,
);
exports.secret = pulumi.jsonStringify([pulumi.secret(1)]);
exports.parsed = pulumi.jsonParse(thing.text, (_, value) => (typeof value === "number" ? value * 2 : value));
