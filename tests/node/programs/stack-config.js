const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const config = new pulumi.Config();
const refused = (read) => {
  try {
    return read();
  } catch (error) {
    return pulumi.RunError.isInstance(error);
  }
};
new Thing("configured", {
  text: config.require("name", { minLength: 2, pattern: "^w", allowedValues: ["web"] }),
  missing: config.get("missing") ?? "default",
  number: config.getNumber("count", { min: 1, max: 5 }),
  flag: config.requireBoolean("flag"),
  object: config.requireObject("object"),
  secrets: [
    config.requireSecret("token"),
    config.getSecretNumber("count"),
    config.getSecretBoolean("flag"),
    config.requireSecretObject("object"),
    config.getSecret("missing"),
  ],
  other: new pulumi.Config("other:config").get("key"),
  refusals: [
    () => config.require("missing"),
    () => config.getNumber("name"),
    () => config.getBoolean("count"),
    () => config.getObject("name"),
    () => config.getNumber("count", { max: 1 }),
    () => config.get("name", { maxLength: 1 }),
  ].map(refused),
  all: pulumi.runtime.allConfig(),
});
