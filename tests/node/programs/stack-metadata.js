const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

exports.names = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack(), pulumi.getRootDirectory()];
exports.preview = pulumi.runtime.isDryRun();
exports.environment = [
  process.env.PULUMI_NODEJS_STACK,
  process.env.PULUMI_NODEJS_DRY_RUN,
  process.argv.length,
  process.cwd(),
];
exports.root = pulumi.runtime.getStackResource().urn;
exports.versions = [
  pulumi.requirePulumiVersion(">=3.0.0"),
  pulumi.requirePulumiVersion(">=4.0.0").catch(() => "too old"),
];
pulumi.log.info("about a resource", new Thing("thing"));
