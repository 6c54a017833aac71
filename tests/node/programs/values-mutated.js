const { Thing } = require("./lab");

const tags = { step: 0 };
const rules = [];
const dependsOn = [];
const first = new Thing("first", { tags, rules });
tags.step = 1;
new Thing("second", { tags }, { dependsOn });
rules.push({ port: 80 });
dependsOn.push(first);

// What follows an unsettled output is read only once that has settled.
const found = [];
new Thing("third", { gate: first.urn.apply((urn) => found.push(urn.length)), found });
