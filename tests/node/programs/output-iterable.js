const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const things = ["a", "b", "a"].map((zone, i) => new Thing(`thing-${i}`, { zone, i }));
exports.object = pulumi.iterable.toObject(things, (thing) => [thing.zone, thing.i]);
exports.groups = pulumi.iterable.groupBy(things, (thing) => [thing.zone, thing.id]);
