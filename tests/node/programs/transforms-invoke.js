const pulumi = require("@pulumi/pulumi");
const { Provider } = require("./lab");

pulumi.runtime.registerInvokeTransform(({ token, args, opts }) => ({
  args: { ...args, token },
  opts: { ...opts, version: "9.0.0" },
}));
exports.result = pulumi.runtime.invoke("lab:index:echo", { a: 1 }, { provider: new Provider("east") });
