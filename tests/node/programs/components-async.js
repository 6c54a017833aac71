const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

class Slow extends pulumi.ComponentResource {
  constructor(name) {
    super("lab:index:Slow", name, { count: 2 });
    this.ids = pulumi.output(this.getData()).apply((things) => things.map((thing) => thing.id));
  }
  async initialize({ count }, _opts, name) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    return Array.from({ length: count }, (_, i) => new Thing(`${name}-${i}`, {}, { parent: this }));
  }
}
const slow = new Slow("slow");
new Thing("waits", {}, { dependsOn: slow });
exports.ids = slow.ids;
