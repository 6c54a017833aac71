const pulumi = require("@pulumi/pulumi");

const stash = new pulumi.Stash("stash", { input: { token: pulumi.secret("s") } });
exports.kept = [stash.input, stash.output];
