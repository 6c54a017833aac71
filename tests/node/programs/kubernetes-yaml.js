const k8s = require("@pulumi/kubernetes");

const provider = new k8s.Provider("cluster", {});
const label = (object) => {
  object.metadata.labels = { managed: "yes" };
};
const group = new k8s.yaml.ConfigGroup(
  "manifests",
  { yaml: "decoded by the monitor", transformations: [label] },
  { provider },
);
const chart = new k8s.helm.v3.Chart(
  "chart",
  { chart: "web", values: { replicas: 2 }, resourcePrefix: "chart" },
  { provider },
);
new k8s.yaml.v2.ConfigGroup("remote", { objs: [{ kind: "Pod" }] }, { provider, dependsOn: chart.ready });
exports.name = group.getResource("v1/ConfigMap", "settings").metadata.name;
