import * as pulumi from "@pulumi/pulumi";

const env = process.env;

class Lab extends pulumi.CustomResource {
  constructor(kind: string, name: string, props: pulumi.Inputs, opts?: pulumi.CustomResourceOptions) {
    super(`lab:index:${kind}`, name, props, opts);
  }
}

const ignored = { bucket: `ignored-${env.SUFFIX}`, tags: { team: env.SUFFIX } };
new Lab("Bucket", "ignoring", ignored, { ignoreChanges: ["bucket", "tags.team"] });

const containers = [{ name: "nginx", image: env.IMAGE }];
const spec = { replicas: Number(env.REPLICAS), template: { spec: { containers } } };
new Lab("Deployment", "nginx", { spec }, { replaceOnChanges: [".spec.replicas"] });
new Lab("Deployment", "star", { spec }, { replaceOnChanges: ["*"] });

const bucket = new Lab("Bucket", "logs", { bucket: `logs-${env.SUFFIX}` }, { deleteBeforeReplace: true });
new Lab("Bucket", "tagged", { bucket: "tagged", tags: { Logs: bucket.id } });
new Lab("Policy", "policy", { bucket: bucket.id });

export const logs = bucket.id;
