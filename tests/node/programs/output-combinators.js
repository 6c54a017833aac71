const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing("thing", { host: "db", port: 5432 });
exports.list = pulumi.all([thing.host, thing.port, 1]);
exports.map = pulumi.all({ host: thing.host, id: thing.id });
exports.empty = pulumi.all([]);
exports.concat = pulumi.concat("tcp://", thing.host, ":", thing.port, null, [1, 2]);
exports.text = pulumi.interpolate`${thing.host}:${thing.port}/${undefined}${Promise.resolve("x")}\n`;
exports.created = pulumi.Output.create({ ids: [thing.id] });
