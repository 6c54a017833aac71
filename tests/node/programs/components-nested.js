const pulumi = require("@pulumi/pulumi");
const { Thing, Group } = require("./lab");

class Service extends pulumi.ComponentResource {
  constructor(name, args, opts) {
    super("lab:index:Service", name, args, opts);
    this.server = new Thing(`${name}-server`, { size: args.size }, { parent: this });
    new Thing(`${name}-disk`, {}, { parent: this.server });
    new Thing(`${name}-log`, {}, { parent: new Group(`${name}-logs`, {}, { parent: this }) });
    this.registerOutputs({ address: this.server.id, gone: undefined });
    this.registerOutputs({ ignored: true });
  }
}
const web = new Service("web", { size: pulumi.secret(2), callback() {} });
const api = new Service("api", { size: web.server.size }, { dependsOn: web });
new Thing("after", { via: api.urn }, { dependsOn: [web] });
new Thing("late-child", {}, { parent: web });
