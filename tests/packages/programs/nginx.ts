import * as pulumi from "@pulumi/pulumi";

class Deployment extends pulumi.CustomResource {}

const options = { replaceOnChanges: [".spec.replicas"] };
new Deployment("lab:index:Deployment", "nginx", { spec: { replicas: 1 } }, options);
