// One object, chosen and shaped by the JSON in the variable RECIPE.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const recipe = JSON.parse(process.env.RECIPE ?? "");
const { version = 1, replicas = 1, group, replaceOnChanges, ignoreChanges, deleteBeforeReplace } = recipe;

const annotations = { "pulumi.com/skipAwait": "true", ...recipe.annotations };
if (recipe.padding) annotations.padding = "x".repeat(recipe.padding);
const metadata = { name: recipe.name, annotations };

const opts: pulumi.CustomResourceOptions = { replaceOnChanges, ignoreChanges, deleteBeforeReplace };
if (recipe.explicitClientSide) opts.provider = new k8s.Provider("client-side", { enableServerSideApply: false });

type Schema = k8s.types.input.apiextensions.v1.JSONSchemaProps;

function definition(name: string, kind: string, spec: Schema, opts?: pulumi.CustomResourceOptions) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return new k8s.apiextensions.v1.CustomResourceDefinition(
    name,
    {
      metadata: { name: `${plural}.${group}` },
      spec: {
        group,
        scope: "Namespaced",
        names: { kind, plural },
        versions: [{ name: "v1", served: true, storage: true, schema }],
      },
    },
    opts,
  );
}

if (recipe.kind === "Deployment") {
  const labels = { app: "nginx" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "nginx", image: `nginx:1.${version}` }] } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  new k8s.apps.v1.Deployment("subject", { metadata, spec }, opts);
} else if (recipe.kind === "Monitor") {
  const image = { type: "string", "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "is immutable" }] };
  opts.dependsOn = definition("monitors", "Monitor", { type: "object", properties: { image } });
  const spec = { image: `prometheus:v${version}` };
  new k8s.apiextensions.CustomResource("subject", { apiVersion: `${group}/v1`, kind: "Monitor", metadata, spec }, opts);
} else if (recipe.kind === "CustomResourceDefinition") {
  const field = { type: "string", description: `Version ${version} of one generated setting. `.repeat(6) };
  const properties = Object.fromEntries(Array.from({ length: recipe.fields }, (_, n) => [`field${n}`, field]));
  definition("subject", "Giant", { type: "object", properties }, opts);
}
