const pulumi = require("@pulumi/pulumi");

const { Output } = require("@pulumi/pulumi/output");
const { StringAsset } = require("@pulumi/pulumi/asset");
const { getStack } = require("@pulumi/pulumi/runtime/settings");
const { CustomResource } = require(require.resolve("@pulumi/pulumi/resource.js"));

new CustomResource("lab:index:Thing", "thing", {
  same: [
    Output === pulumi.Output,
    require("@pulumi/pulumi/runtime") === pulumi.runtime,
    require("@pulumi/pulumi/log").warn === pulumi.log.warn,
  ],
  asset: new StringAsset(getStack()),
  version: require("@pulumi/pulumi/package.json").version,
});
