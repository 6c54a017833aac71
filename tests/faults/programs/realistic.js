// Every kind of call that a program makes, with resources that depend on each.
const pulumi = require("@pulumi/pulumi");

const thing = (name, props, opts) => new pulumi.CustomResource("lab:index:Thing", name, props, opts);

module.exports = async () => {
  pulumi.runtime.registerResourceTransform(() => undefined);
  const provider = new pulumi.ProviderResource("lab", "east", { region: "east" });
  const { names: zones } = await pulumi.runtime.invoke("lab:index:zones", { names: ["a", "b"] });

  const network = new pulumi.ComponentResource("lab:index:Network", "network", {}, { providers: [provider] });
  const vpc = thing("vpc", { cidr: "10.0.0.0/16" }, { parent: network });
  const subnets = zones.map((zone) => thing(`subnet-${zone}`, { vpc: vpc.id }, { parent: network }).id);
  network.registerOutputs({ vpc: vpc.id });

  const shared = new pulumi.StackReference("organization/shared/dev");
  shared.getOutput("subnets").apply((names) => names.forEach((name) => thing(`peer-${name}`, {})));
  const existing = thing("existing", {}, { id: "existing-7" });
  const image = pulumi.runtime.invokeOutput("lab:index:image", { near: existing.id });
  const hooks = { afterCreate: [new pulumi.ResourceHook("announce", () => {})] };
  const server = thing("server", { image, password: shared.getOutput("password") }, { dependsOn: [network], hooks });
  server.id.apply((id) => void thing("alarm", { server: id }));

  const cluster = new pulumi.ComponentResource("lab:index:Cluster", "cluster", { subnets }, {}, true);
  const access = pulumi.runtime.call("lab:index:Cluster/access", { __self__: cluster, user: "ops" }, cluster);
  access.apply(() => void thing("login", {}));

  return { server: server.id };
};
