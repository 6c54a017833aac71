const { Thing } = require("./lab");

const props = { spec: { replicas: 1 }, tags: { team: "a" }, rules: [{ cidr: "x" }] };
new Thing("set", props, {
  ignoreChanges: ["tags.team", "rules[*].cidr", "unset"],
  replaceOnChanges: ["spec.replicas"],
  deleteBeforeReplace: true,
});
new Thing("false", props, { deleteBeforeReplace: false, protect: false, retainOnDelete: false });
new Thing("unset", props, {
  deleteBeforeReplace: undefined,
  ignoreChanges: [],
  id: "",
  aliases: false,
  import: undefined,
});
new Thing("null", props, { deleteBeforeReplace: null });
new Thing("star", props, { replaceOnChanges: ["*"], hideDiffs: ["tags"] });
