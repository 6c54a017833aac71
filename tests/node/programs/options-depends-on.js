const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const [a, b, c] = ["a", "b", "c"].map((name) => new Thing(name));
new Thing("one", {}, { dependsOn: a });
new Thing("list", {}, { dependsOn: [a, a, Promise.resolve(b), pulumi.output(c), undefined, false] });
new Thing("output", {}, { dependsOn: a.urn.apply(() => [b]) });
new Thing("unknown", {}, { dependsOn: a.id.apply(() => b) });
new Thing("promise", {}, { dependsOn: Promise.resolve([[c]]) });
