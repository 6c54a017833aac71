// Whatever can carry an SDK's own text or layout into the state. digests.json has what release 0.1.0 sent for it.
const pulumi = require("@pulumi/pulumi");
const { getStack, log, runtime, RunError } = require("@pulumi/pulumi");
const { Group, Provider, Thing } = require("../programs/lab");

const config = new pulumi.Config();
const provider = new Provider("east");
const group = new Group("group", { size: 1 }, { providers: [provider] });
const thing = new Thing("thing", { size: 2, token: pulumi.secret("s") }, { parent: group });
const reference = new pulumi.StackReference("other");
const { size, token } = thing;
const asset = new pulumi.asset.StringAsset("text");
const failure = new RunError("failed");
// The serializer can take no stack trace under Node 24, where it is an accessor.
delete failure.stack;

const functions = {
  plain: () => 1,
  output: () => size.get(),
  secret: () => token.get(),
  config: () => config.get("name"),
  namespace: () => pulumi.getProject(),
  names: () => [getStack(), log.info("x"), runtime.isDryRun()],
  asset: () => asset,
  error: () => failure,
  property: () => thing.size.get(),
  resource: () => [thing],
  component: () => [group],
  provider: () => [provider],
};
for (const [name, func] of Object.entries(functions)) {
  const text = runtime.serializeFunction(func, { allowSecrets: true }).then(({ text }) => text);
  new Thing(`function-${name}`, { text });
}

class Entry extends pulumi.dynamic.Resource {}
new Entry(
  { create: async (inputs) => ({ id: config.require("name"), outs: { ...inputs, size: size.get() } }) },
  "dynamic",
  { a: 1 },
);

new Thing("mistakes", { text: `${size}`, json: JSON.stringify(size) });
module.exports = { thing, group, reference, asset, urn: pulumi.createUrn("a", "b:c:D", group) };
