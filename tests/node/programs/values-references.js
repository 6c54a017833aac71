const pulumi = require("@pulumi/pulumi");
const { Thing, Group } = require("./lab");

const thing = new Thing("thing");
const group = new Group("group");
new Thing("child", {}, { parent: group });
const holder = new Thing("holder", { thing, group, both: [thing, { group }], viaOutput: pulumi.output(thing) });
exports.back = [holder.thing, holder.group];
