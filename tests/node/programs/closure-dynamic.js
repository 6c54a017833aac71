const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const config = new pulumi.Config();
const token = config.requireSecret("token");
const thing = new Thing("thing", { size: 2 });
const provider = {
  async create(inputs) {
    pulumi.log.info(`creating in ${pulumi.getStack()}`);
    return { id: config.require("name"), outs: { ...inputs, size: thing.size.get(), token: token.get() } };
  },
};
class Custom extends pulumi.dynamic.Resource {
  constructor(name) {
    super(provider, name, { a: 1 }, {}, "shop", "Custom");
  }
}
new Custom("one");
new Custom("two");
new (class extends pulumi.dynamic.Resource {})(
  { create: async () => ({ id: require("node:os").hostname() }) },
  "plain",
  {},
);
