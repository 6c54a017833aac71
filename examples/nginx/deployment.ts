import { CustomResource } from "ferrule";

export class Nginx extends CustomResource {
    constructor(replicas: number) {
        const labels = { app: "nginx" };
        const template = { metadata: { labels }, spec: { containers: [{ name: "nginx", image: "nginx:1.27" }] } };
        const spec = { replicas, selector: { matchLabels: labels }, template };
        super(
            "kubernetes:apps/v1:Deployment",
            "nginx",
            { apiVersion: "apps/v1", kind: "Deployment", spec },
            { replaceOnChanges: [".spec.replicas"] },
        );
    }
}
