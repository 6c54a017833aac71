const { Thing, Provider } = require("./lab");

const owner = new Thing("owner");
new Thing(
  "all",
  {},
  {
    retainOnDelete: true,
    deletedWith: owner,
    replaceWith: [owner, owner],
    import: "existing",
    version: "1.2.3",
    pluginDownloadURL: "https://example.com/plugins",
    customTimeouts: { create: "5m", delete: "1h" },
  },
);
new Provider("mapped", "lab", { envVarMappings: { MY_REGION: "REGION" } });
