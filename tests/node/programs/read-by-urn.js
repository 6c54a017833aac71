const { Thing } = require("./lab");

const thing = new Thing("thing", { size: 4 });
exports.fetched = thing.urn.apply((urn) => {
  const again = new Thing("thing", { size: undefined }, { urn });
  new Thing("user", { size: again.size }, { parent: again });
  return [again.urn, again.id];
});
