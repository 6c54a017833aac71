const pulumi = require("@pulumi/pulumi");
const k8s = require("@pulumi/kubernetes");

const provider = new k8s.Provider("cluster", { kubeconfig: pulumi.secret("config"), enableServerSideApply: true });
const space = new k8s.core.v1.Namespace("space", { metadata: { name: "shop" } }, { provider });
const labels = { "app.kubernetes.io/name": "web" };
const secret = new k8s.core.v1.Secret(
  "secret",
  { metadata: { namespace: space.metadata.name }, stringData: { key: "value" } },
  { parent: space },
);
const deployment = new k8s.apps.v1.Deployment(
  "web",
  {
    metadata: { namespace: space.metadata.name, labels },
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          containers: [{ name: "web", image: "nginx", envFrom: [{ secretRef: { name: secret.metadata.name } }] }],
        },
      },
    },
  },
  { provider, ignoreChanges: ["spec.replicas", 'metadata.labels["app.kubernetes.io/name"]'] },
);
new k8s.apiextensions.CustomResource(
  "monitor",
  { apiVersion: "example.com/v1", kind: "Monitor", spec: { target: deployment.metadata.labels } },
  { provider },
);
exports.image = deployment.spec.template.spec.containers[0].image;
