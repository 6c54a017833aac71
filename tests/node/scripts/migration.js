const pulumi = require("@pulumi/pulumi");

function rename({ oldState }) {
  if (process.env.MISBEHAVE) new pulumi.CustomResource("lab:index:Thing", "inside");
  const child = oldState.find(({ urn }) => urn.endsWith("::old"));
  if (!child || process.env.CHILD === "old") return undefined;
  const urn = child.urn.replace(/old$/, "new");
  return {
    newState: oldState.map((entry) => (entry === child ? { ...entry, urn } : entry)),
    successors: { [child.urn]: urn },
  };
}

const parent = new pulumi.ComponentResource("lab:index:Group", "group", {}, { stateMigrations: [rename] });
new pulumi.CustomResource("lab:index:Thing", process.env.CHILD, { size: 1 }, { parent });
