// A callback sees the AsyncLocalStorage of the code that attached it. Libraries pass a default parent this way.
const { AsyncLocalStorage } = require("node:async_hooks");
const pulumi = require("@pulumi/pulumi");
const { Group, Thing } = require("./lab");

const scope = new AsyncLocalStorage();
const make = (name) => new Thing(name, {}, { parent: scope.getStore() }).urn;

const source = new Thing("source", { size: 1 });
const broken = source.urn.apply(() => Promise.reject(new Error("no")));

for (const team of ["red", "blue"]) {
  scope.run(new Group(team), () => {
    source.urn.apply(() => make(`${team}-apply`));
    source.urn.apply(String).apply(() => make(`${team}-chained`));
    source.urn.apply(async () => make(`${team}-${await "async"}`));
    pulumi.all([source.urn, team]).apply(() => make(`${team}-all`));
    pulumi.recover(broken, () => make(`${team}-recover`));
  });
}
source.urn.apply(() => make("outside"));
