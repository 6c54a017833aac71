const pulumi = require("@pulumi/pulumi");
const { Thing, Group, Remote } = require("./lab");

// Nested values with outputs, secrets, promises and unknowns, through every way of sending one.
let state = Number(process.env.SEED);
const below = (n) => ((state = (Math.imul(state, 1103515245) + 12345) >>> 0), (state >>> 8) % n);
const pick = (choices) => choices[below(choices.length)];

const sources = [0, 1, 2].map((i) => new Thing(`source-${i}`, { value: { i }, token: pulumi.secret(`t${i}`) }));
const several = (make) => Array.from({ length: below(4) }, make);

function value(depth) {
  const inner = () => value(depth - 1);
  const leaves = [
    () => pick([null, undefined, true, false, 0, -1.5, 1e21, "", "text", "ünï"]),
    () => pick(sources)[pick(["id", "urn", "value", "token", "computed"])],
    () => pick(sources).value.i,
    () => pick(sources),
    () => new pulumi.asset.StringAsset("asset"),
  ];
  const branches = [
    () => several(inner),
    () => Object.fromEntries(several(() => [pick(["a", "b", "c.d", "id"]), inner()])),
    () => pulumi.output(inner()),
    () => pulumi.secret(inner()),
    () => pulumi.unsecret(pulumi.output(inner())),
    () => Promise.resolve(inner()),
    () => pulumi.all([inner(), inner()]),
    () => pulumi.all({ a: inner(), b: inner() }).a,
    () => {
      const result = inner();
      return pulumi.output(inner()).apply(() => result);
    },
  ];
  return pick(depth === 0 || below(5) === 0 ? leaves : branches)();
}

for (let i = 0; i < 25; i++) {
  const thing = new Thing(`thing-${i}`, { one: value(4), two: value(3) });
  new Remote(`remote-${i}`, { one: value(4), echo: thing.one });
  new Group(`group-${i}`, { one: value(3) });
  exports[`value${i}`] = {
    made: value(3),
    invoked: pulumi.runtime.invokeOutput("lab:index:echo", { i, one: value(2) }),
  };
}
