const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

for (const version of ["1.0.0", "1.2.0"]) {
  pulumi.runtime.registerResourceModule("lab", "index", {
    version,
    construct: (name, _type, urn) => Object.assign(new Thing(name, { size: undefined }, { urn }), { version }),
  });
}
const holder = new Thing("holder", { held: new Thing("held", { size: 7 }), unread: new Thing("unread") });
exports.held = holder.held.apply((held) => [held.version, held.size, held.id]);
