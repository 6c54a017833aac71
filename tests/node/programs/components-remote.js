const pulumi = require("@pulumi/pulumi");
const { Thing, Group, Remote, Provider } = require("./lab");

const thing = new Thing("thing", { token: pulumi.secret("s") });
const [lab, other] = [new Provider("lab"), new Provider("other", "other")];
const remote = new Remote(
  "remote",
  { plain: 1, token: thing.token, nested: { id: thing.id }, thing, result: undefined },
  { provider: lab, providers: [other] },
);
new Remote("inherits", {}, { parent: new Group("group", {}, { providers: [lab] }) });
new Thing("user", { token: remote.token, result: remote.result }, { dependsOn: remote });
