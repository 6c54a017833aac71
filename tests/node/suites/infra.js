const pulumi = require("@pulumi/pulumi");
const random = require("@pulumi/random");

exports.makePet = (prefix = "cat") => {
  const parent = new pulumi.ComponentResource("shop:index:Pets", "pets", {}, { protect: true });
  return new random.RandomPet(
    "pet",
    { prefix, keepers: { token: pulumi.secret("s") } },
    { parent, ignoreChanges: [".length"] },
  );
};

/** Sets mocks that echo, and returns the list of the resources that they are asked about. */
exports.recordResources = (...settings) => {
  const seen = [];
  const newResource = (args) => (seen.push(args), { id: `${args.name}-id`, state: args.inputs });
  pulumi.runtime.setMocks({ newResource, call: ({ token, inputs }) => ({ token, ...inputs }) }, ...settings);
  return seen;
};

exports.valueOf = (output) => new Promise((resolve) => output.apply(resolve));
