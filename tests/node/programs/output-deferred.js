const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const [later, resolve] = pulumi.deferredOutput();
const first = new Thing("first", { peer: later });
const second = new Thing("second", { token: pulumi.secret("s") });
resolve(pulumi.all([second.id, second.token]));
exports.peer = first.peer;
