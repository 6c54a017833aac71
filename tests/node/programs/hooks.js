const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const named = new pulumi.ResourceHook(
  "named",
  async ({ name, newInputs }) => {
    throw new Error(`${name} ${newInputs.size} ${await pulumi.isSecret(newInputs.token)}`);
  },
  { onDryRun: true, ignoreErrors: true },
);
const retry = new pulumi.ErrorHook(
  "retry",
  ({ errors, failedOperation }) => errors.length === 1 && failedOperation === "create",
);
const hooks = { beforeCreate: [named, () => {}], afterCreate: [() => {}], beforeDelete: [named], onError: [retry] };
new Thing(
  "flaky",
  { size: 1, token: pulumi.secret("s") },
  pulumi.mergeOptions({ hooks: { afterUpdate: [named] } }, { hooks }),
);
new Thing("none", {}, { hooks: {} });
