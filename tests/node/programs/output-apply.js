const { Thing } = require("./lab");

const a = new Thing("a", { size: 2 });
const b = new Thing("b", { size: 3 });
new Thing("c", {
  chained: a.size.apply((n) => n + 1).apply(String),
  inner: a.size.apply(() => b.size),
  awaited: a.size.apply(async () => b.id),
  nested: a.size.apply((n) => ({ n, other: b.size })),
  thenable: a.size.apply((n) => ({ then: (resolve) => resolve(n * 2) })),
  nothing: a.size.apply(() => undefined),
});
a.id.apply((id) => new Thing("inside", { id2: id }));
