// Objects that are changed after the constructor. The resources whose names start with a dash only assist.
const { AsyncLocalStorage } = require("node:async_hooks");
const pulumi = require("@pulumi/pulumi");

const make = (name, props, opts) => new pulumi.CustomResource("lab:index:Thing", name, props, opts);
const member = make("-member");

const flat = { size: 1 };
const spec = { size: 1 };
const ids = [];
const tags = { a: "1", b: "2" };
let serial = 0;
make("flat", flat);
make("nested", { spec });
make("filled", { ids });
make("reordered", { tags });
make("counted", {
  tags: {
    get serial() {
      return ++serial;
    },
  },
});
make("transformed", {});

const scope = new AsyncLocalStorage();
const scoped = () => ({
  get env() {
    return scope.getStore() ?? "lost";
  },
});
scope.run("prod", () => make("scoped", { tags: scoped(), gate: member.id, after: scoped() }));

// One value is read in each microtask, from the second on.
const raced = { first: 1, second: 1, third: 1 };
make("raced", raced);
(async () => {
  for (let tick = 0; tick < 3; tick++) await null;
  Object.assign(raced, { first: 2, second: 2, third: 2 });
})();

const list = [];
make("-holder", { member, list });
member.urn.apply(() => list.push("seen"));

// The object of options is copied at once, and the lists in it are read when the dependencies are there.
const opts = { ignoreChanges: [], dependsOn: [member] };
make("options", { size: 1 }, opts);
opts.protect = true;
member.urn.apply(() => opts.ignoreChanges.push("size"));

for (let index = 0; index < 110; index++) make(`-${index}`);
flat.size = spec.size = 2;
ids.push(member.id);
delete tags.a;
tags.a = "1";
pulumi.runtime.registerResourceTransform(({ name, opts }) =>
  name === "transformed" ? { props: { policy: true }, opts } : undefined,
);
