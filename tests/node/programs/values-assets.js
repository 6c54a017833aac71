const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const { asset } = pulumi;
const bundle = new asset.AssetArchive({
  text: new asset.StringAsset(Promise.resolve("hello")),
  file: new asset.FileAsset("lab.js"),
  inner: new asset.AssetArchive({ far: new asset.RemoteArchive("https://example.com/a.zip") }),
});
const thing = new Thing("assets", {
  bundle,
  remote: new asset.RemoteAsset("https://example.com/a"),
  folder: new asset.FileArchive("."),
  wrapped: pulumi.output(new asset.StringAsset("wrapped")),
  hidden: pulumi.secret(new asset.StringAsset("hidden")),
});
new Thing("again", { bundle: thing.bundle, path: thing.folder.apply((folder) => folder.path) });
exports.bundle = bundle;
