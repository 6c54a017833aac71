const { Thing } = require("./lab");

const first = new Thing("first");
process.once("beforeExit", () => new Thing("at-the-end", { after: first.id }));
setTimeout(() => new Thing("from-a-timer"), 50);
