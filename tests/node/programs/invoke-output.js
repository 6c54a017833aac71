const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing("thing", { size: 1 });
const { invokeOutput, invokeSingleOutput } = pulumi.runtime;
new Thing("user", {
  plain: invokeOutput("lab:index:echo", { a: 1 }).a,
  secret: invokeOutput("lab:index:echo", { a: 2, b: { c: pulumi.secret("s") } }).a,
  fromResource: invokeOutput("lab:index:echo", { size: thing.size }),
  gated: invokeOutput("lab:index:echo", { a: 3 }, { dependsOn: [thing] }),
  single: invokeSingleOutput("lab:index:echo", { only: "x" }),
});
