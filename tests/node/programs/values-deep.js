const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

let value = pulumi.secret("leaf");
for (let depth = 0; depth < 25; depth++) value = depth % 2 ? [value] : { next: value };
exports.echo = new Thing("deep", { value }).value;
