// Untyped resources for the programs in this folder.
const pulumi = require("@pulumi/pulumi");

exports.Thing = class extends pulumi.CustomResource {
  constructor(name, props = {}, opts = {}) {
    super("lab:index:Thing", name, { computed: undefined, ...props }, opts);
  }
};

exports.Group = class extends pulumi.ComponentResource {
  constructor(name, args, opts) {
    super("lab:index:Group", name, args, opts);
  }
};

exports.Remote = class extends pulumi.ComponentResource {
  constructor(name, args, opts) {
    super("lab:index:Remote", name, args, opts, true);
  }
};

exports.Provider = class extends pulumi.ProviderResource {
  constructor(name, pkg = "lab", opts = {}) {
    super(pkg, name, { region: name }, opts);
  }
};
