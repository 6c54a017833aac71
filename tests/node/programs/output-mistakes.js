const { Thing } = require("./lab");

// Programs that work by accident must keep their inputs too.
const thing = new Thing("thing", { tags: { a: "b" } });
new Thing("accident", {
  text: `${thing.id}`,
  json: JSON.stringify({ id: thing.id }),
  spread: { ...thing.tags, lost: 1 },
});
