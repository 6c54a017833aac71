// The Node binding's imports point one way, lazy ones included: values ← run ← api ← process, testing.

const folder = (...names) => `^bindings-node/src/(${names.join("|")})/`;
const SOURCE = "^bindings-node/src/";

/** Forbids a layer every source file but its own and those of the `allowed` layers. */
const layer = (name, ...allowed) => ({
  name: `layer-${name}`,
  severity: "error",
  from: { path: folder(name) },
  // The redirect hands out the package's entry point, which assembles the layers below.
  to: { path: SOURCE, pathNot: [folder(name, ...allowed), ...(name === "process" ? [`${SOURCE}entry\\.ts$`] : [])] },
});

module.exports = {
  forbidden: [
    layer("values"),
    layer("run", "values"),
    layer("api", "run", "values"),
    layer("typescript", "run", "values"),
    layer("testing", "api", "run", "values"),
    layer("process", "typescript", "api", "run", "values"),
    // Types may refer to each other within a layer. Code may not.
    {
      name: "circle",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { includeOnly: SOURCE, tsPreCompilationDeps: true },
};
