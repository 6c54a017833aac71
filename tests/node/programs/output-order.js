// A callback runs after the promise reactions that were queued before it, and each step of a chain takes a turn.
const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

let stage = 0;
const read = () => stage;
const one = pulumi.output(1);

one.apply(String);
(async () => {
  for (let next = 1; next <= 3; next++) stage = await next;
})();
new Thing("reader", {
  direct: one.apply(() => stage >= 1),
  chained: one.apply(String).apply(String).apply(read),
  joined: pulumi.all([one, one]).apply(read),
});
