const { Thing } = require("./lab");

const later = (value) => new Promise((resolve) => setTimeout(resolve, 5, value));
const source = new Thing("source", { size: later(3) });
new Thing("sink", {
  direct: later("a"),
  inList: [later(1), 2],
  nested: later({ inner: later([source.size]) }),
  gone: later(undefined),
  resource: later(source),
});
