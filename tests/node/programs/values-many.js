const { Thing } = require("./lab");

const shared = { made: 0 };
for (let i = 0; i < 130; i++) {
  new Thing(`own-${i}`, { i, tags: { own: [i] }, ...(i % 10 ? {} : { shared }) }, { ignoreChanges: ["tags"] });
  shared.made++;
}
