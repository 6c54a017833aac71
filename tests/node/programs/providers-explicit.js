const pulumi = require("@pulumi/pulumi");
const { Thing, Provider } = require("./lab");

const [east, foreign] = [new Provider("east"), new Provider("foreign", "other")];
const parent = new Thing("explicit", {}, { provider: east });
new Thing("child", {}, { parent });
new Thing("mismatched", {}, { provider: foreign });
module.exports = async () => ({ reference: await pulumi.ProviderResource.register(east), east });
