// Programs deep-copy their inputs and options, outputs and resources included.
const { Thing } = require("./lab");

function copy(value, seen = new Map()) {
  if (typeof value !== "object" || value === null || value instanceof Promise || value instanceof Set) return value;
  if (seen.has(value)) return seen.get(value);
  const clone = Array.isArray(value) ? [] : Object.create(Object.getPrototypeOf(value));
  seen.set(value, clone);
  for (const [key, item] of Object.entries(value)) clone[key] = copy(item, seen);
  return clone;
}

const thing = new Thing("thing", { size: 1 });
new Thing("copied", ...copy([{ spec: { size: thing.size, id: thing.id } }, { dependsOn: [thing] }]));
