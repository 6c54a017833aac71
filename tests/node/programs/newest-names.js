// What only the newest official SDKs have.
const pulumi = require("@pulumi/pulumi");
const { Group, Provider, Thing } = require("./lab");

if (pulumi.runtime.existsResource) {
  const [provider, thing] = [new Provider("east"), new Thing("thing")];
  const parent = new Group("group", {}, { providers: [provider] });
  exports.plain = pulumi.runtime.existsResource("lab:index:Thing", "thing-id");
  exports.inherited = pulumi.runtime.existsResource("lab:index:Thing", thing.id, { size: 1 }, { parent });
  // In a preview the official SDK names a provider that has no id yet with an empty one.
  if (!pulumi.runtime.isDryRun())
    exports.chosen = pulumi.runtime.existsResource("lab:index:Thing", "other", {}, { provider, version: "1.2.3" });

  const opts = { parent, dependsOn: [thing], protect: true };
  exports.options = Object.keys(pulumi.invokeOptionsFromResourceOptions(opts));
  exports.echo = pulumi.runtime.invokeOutput(
    "lab:index:echo",
    { a: 1 },
    pulumi.invokeOutputOptionsFromResourceOptions(opts),
  );

  const base = { baseProviderName: "lab", baseProviderVersion: "1.0.0", baseProviderDownloadUrl: "" };
  const extension = {
    ...base,
    packageName: "extra",
    packageVersion: "2.0.0",
    base64Parameter: "e30=",
    extension: true,
  };
  new pulumi.CustomResource(
    "extra:index:Thing",
    "extended",
    {},
    { provider },
    false,
    pulumi.runtime.registerPackage(extension),
  );
  new Thing("transformed", {}, { transforms: [({ props, opts }) => ({ props: { ...props, id2: thing.id }, opts })] });
}
