const pulumi = require("@pulumi/pulumi");
const { Thing, Group, Provider } = require("./lab");

const thing = new Thing("thing", { size: 1 });
const provider = new Provider("east");
const { invoke, invokeSingle } = pulumi.runtime;
module.exports = async () => ({
  plain: await invoke("lab:index:echo", { a: 1, gone: undefined, size: thing.size, token: pulumi.secret("s") }),
  unknown: await invoke("lab:index:echo", { id: thing.id }),
  provider: await invoke(
    "lab:index:echo",
    { b: 2 },
    { provider, version: "1.0.0", pluginDownloadURL: "https://example.com" },
  ),
  parent: await invoke(
    "lab:index:echo",
    { c: 3 },
    { parent: new Group("group", {}, { providers: [provider] }), async: true },
  ),
  single: await invokeSingle("lab:index:echo", { only: [1] }),
});
