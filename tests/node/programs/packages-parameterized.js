const pulumi = require("@pulumi/pulumi");

const spec = {
  baseProviderName: "bridge",
  baseProviderVersion: "1.0.0",
  baseProviderDownloadUrl: "",
  packageName: "made",
  packageVersion: "2.0.0",
  base64Parameter: "AAEC/w==",
};
const reference = () => pulumi.runtime.registerPackage({ ...spec });
new pulumi.CustomResource("made:index:Thing", "thing", { a: 1 }, { version: "2.0.0" }, false, reference());
new pulumi.CustomResource("made:index:Thing", "read", {}, { id: "i", version: "2.0.0" }, false, reference());
exports.result = pulumi.runtime.invoke("made:index:echo", { a: 1 }, { version: "2.0.0" }, reference());
