const pulumi = require("@pulumi/pulumi");
const { Thing, Remote, Provider } = require("./lab");

const thing = new Thing("thing", { size: 1 });
const remote = new Remote("remote", {}, { provider: new Provider("lab"), version: "2.0.0" });
const result = pulumi.runtime.call(
  "lab:index:Remote/describe",
  { __self__: remote, size: thing.size, token: pulumi.secret("s") },
  remote,
);
new Thing("user", { size: result.size, single: pulumi.runtime.callSingle("lab:index:free", { only: 1 }) });
