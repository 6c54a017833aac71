// A little of everything that ends up in state.
const aws = require("@pulumi/aws");
const command = require("@pulumi/command");
const k8s = require("@pulumi/kubernetes");
const pulumi = require("@pulumi/pulumi");
const random = require("@pulumi/random");

const native = Object.keys(require.cache).some((path) => path.endsWith(".node"));
console.log("running on", native ? "ferrule" : "official");
const token = new pulumi.Config().requireSecret("token");

class Site extends pulumi.ComponentResource {
  constructor(name, args, opts) {
    super("shop:index:Site", name, args, opts);
    this.bucket = new aws.s3.Bucket(
      name,
      { bucket: `${name}-files`, tags: { cost_center: "web" } },
      { parent: this, ignoreChanges: ["tags"], retainOnDelete: true },
    );
    new aws.s3.BucketObject(
      `${name}-index`,
      { bucket: this.bucket.id, source: new pulumi.asset.StringAsset("<h1>Shop</h1>") },
      { parent: this.bucket, deletedWith: this.bucket },
    );
    this.registerOutputs({ bucket: this.bucket.bucket });
  }
}

const west = new aws.Provider("west", { region: "eu-west-1", maxRetries: 3, defaultTags: { tags: { app: "shop" } } });
const site = new Site("site", { pages: [], keys: { token }, spare: [null] }, { providers: [west], protect: true });

const group = new aws.ec2.SecurityGroup(
  "web",
  {
    ingress: [
      { protocol: "tcp", fromPort: 80, toPort: 80, cidrBlocks: ["10.0.0.0/8"] },
      Promise.resolve({ protocol: "tcp", fromPort: 443, toPort: 443, description: undefined }),
    ],
  },
  { dependsOn: [site], aliases: [{ name: "www" }], customTimeouts: { create: "5m" } },
);
const checkout = new aws.lambda.Function("checkout", {
  role: pulumi.interpolate`role-${group.id}`,
  runtime: aws.lambda.Runtime.Python3d12,
  code: new pulumi.asset.AssetArchive({ "main.py": new pulumi.asset.StringAsset("pass") }),
  environment: { variables: { TOKEN: token, PORT: group.ingress[0].fromPort.apply(String) } },
});
const keepers = { token: token.apply((text) => text.toUpperCase()) };
const password = new random.RandomPassword("password", { length: 16, keepers });
new k8s.core.v1.ConfigMap("settings", {
  data: { "settings.json": pulumi.jsonStringify({ bucket: site.bucket.bucket, length: password.length }) },
});
new command.local.Command(
  "migrate",
  { create: pulumi.concat("migrate --token ", token), triggers: [checkout.id, 1.5, null] },
  { additionalSecretOutputs: ["triggers"], deleteBeforeReplace: true },
);

exports.bucket = site.bucket.bucket;
exports.access = { user: "shop", token };
