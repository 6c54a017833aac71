// Prints a secret output in every way that a program can, before and after it has settled.
const assert = require("node:assert");
const util = require("node:util");
const v8 = require("node:v8");
const pulumi = require("@pulumi/pulumi");

const hidden = pulumi.secret({ "hidden-key": "hidden-value" });
const holder = new pulumi.CustomResource("lab:index:Thing", "holder", {
  hidden,
  at: pulumi.secret({ "hidden-key": new Date() }),
});
const everything = { depth: null, showHidden: true, showProxy: true, getters: true, customInspect: false };

const ways = [
  (it) => it,
  (it) => ({ ...it }),
  (it) => `${it}`,
  (it) => JSON.stringify({ it }),
  (it) => util.inspect(it, everything),
  (it) => util.format("%s %d %j %o %O", it, it, it, it, it),
  (it) => util.inspect(Object.getOwnPropertyDescriptors(it), everything),
  (it) => Object.values(it).join(),
  (it) => console.table([it]),
  (it) => structuredClone(it),
  (it) => v8.serialize(it).toString(),
  (it) => assert.deepStrictEqual(it, {}),
  (it) => [...it],
  (it) => it.get(),
  (it) => pulumi.log.info(it),
  (it) => new Error("wrapped", { cause: it }),
  (it) => new pulumi.CustomResource("lab:index:Thing", it),
];

function print() {
  for (const subject of [hidden, hidden["hidden-" + "key"], holder, holder.hidden, pulumi.all([hidden])]) {
    for (const way of ways) {
      try {
        console.log(way(subject));
      } catch (error) {
        console.log(error);
      }
    }
  }
}

print();
holder.hidden.apply(() => {
  print();
  console.log("printed in every way");
});

// Each of these fails, with a message that could quote the value.
pulumi.jsonParse(pulumi.secret("hidden-text"));
pulumi.iterable.toObject(pulumi.secret(["hidden-item"]), (item) => item);
pulumi.iterable.groupBy(pulumi.secret([424242]), (item) => item);
new pulumi.StackReference("other").requireOutput(pulumi.secret("hidden-name"));
setTimeout(() => new pulumi.Config().requireNumber("token"));
setTimeout(() => {
  throw hidden;
});
