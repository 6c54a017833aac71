const pulumi = require("@pulumi/pulumi");
const { Thing, Group, Provider } = require("./lab");

const group = new Group("group");
group.member = new Thing("member", { token: pulumi.secret("s") }, { parent: group });
group.member.owner = group;
const loop = { name: "loop" };
loop.self = loop;
module.exports = {
  group,
  loop,
  list: [undefined, Promise.resolve(1)],
  nothing: null,
  func() {},
  wrapped: pulumi.output({ member: group.member }),
  provider: new Provider("east"),
};
