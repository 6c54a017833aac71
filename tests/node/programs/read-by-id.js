const { Thing, Provider } = require("./lab");

const source = new Thing("source", { label: "l" });
const read = new Thing(
  "read",
  { size: 1 },
  { id: "known", dependsOn: source, provider: new Provider("east"), additionalSecretOutputs: ["size"] },
);
const late = new Thing("late", {}, { id: source.id, parent: read });
new Thing("user", { id1: read.id, size: read.size, computed: read.computed, urn1: late.urn });
