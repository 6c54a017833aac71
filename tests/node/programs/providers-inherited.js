const { Thing, Group, Provider } = require("./lab");

const [east, west, other] = [new Provider("east"), new Provider("west"), new Provider("other", "other")];
const outer = new Group("outer", {}, { providers: [east, other] });
const inner = new Group("inner", {}, { parent: outer, provider: west });
new Thing("from-outer", {}, { parent: outer });
new Thing("from-inner", {}, { parent: inner });
new Thing("keyed", {}, { parent: new Group("keyed", {}, { providers: { lab: west } }) });
exports.found = ["lab:a:B", "other:a:B", "none:a:B", "short"].map((token) => inner.getProvider(token)?.urn ?? null);
