// An example of each resource option. `cargo xtask gen` copies each part into the references.

import * as aws from "@pulumi/aws";
import * as ferrule from "ferrule";

// option: ignoreChanges
new aws.ecs.Service("web", { desiredCount: 2 }, { ignoreChanges: ["desiredCount"] });

// option: replaceOnChanges
const tags = { generation: "1" };
new aws.s3.Bucket("cache", { tags }, { replaceOnChanges: ["tags.generation"] });

// option: deleteBeforeReplace
new aws.s3.Bucket("logs", { bucket: "acme-logs" }, { deleteBeforeReplace: true });

// option: ignoreAllExcept
const inputs = { taskDefinition: "api:7", desiredCount: 2 };
new aws.ecs.Service("api", inputs, { ignoreAllExcept: ["taskDefinition"] });

// option: descendants
const descendants = [{ type: aws.s3.Bucket, protect: true }];
const archive = new ferrule.ComponentResource("acme:data:Archive", "archive", {}, { descendants });
new aws.s3.Bucket("invoices", {}, { parent: archive });

// option: parent
const site = new ferrule.ComponentResource("acme:web:Site", "site");
new aws.s3.Bucket("assets", {}, { parent: site });

// option: dependsOn
const group = new aws.cloudwatch.LogGroup("worker");
new aws.ecs.Service("worker", {}, { dependsOn: [group] });

// option: protect
new aws.s3.Bucket("backups", {}, { protect: true });

// option: retainOnDelete
new aws.kms.Key("signing", {}, { retainOnDelete: true });

// option: deletedWith
const uploads = new aws.s3.Bucket("uploads", { forceDestroy: true });
new aws.s3.BucketObject("robots.txt", { bucket: uploads.id, content: "" }, { deletedWith: uploads });

// option: replaceWith
const cluster = new aws.ecs.Cluster("batch");
new aws.ecs.Service("batch", {}, { replaceWith: [cluster] });

// option: replacementTrigger
new aws.iam.AccessKey("deploy", { user: "deploy" }, { replacementTrigger: "rotation-2" });

// option: provider
const ireland = new aws.Provider("ireland", { region: "eu-west-1" });
new aws.s3.Bucket("replica", {}, { provider: ireland });

// option: providers
const tokyo = new aws.Provider("tokyo", { region: "ap-northeast-1" });
new ferrule.ComponentResource("acme:web:Site", "japan", {}, { providers: [tokyo] });

// option: aliases
new aws.s3.Bucket("images", {}, { aliases: [{ name: "pictures" }] });

// option: import
new aws.s3.Bucket("legacy", { bucket: "acme-legacy" }, { import: "acme-legacy" });

// option: id
new aws.s3.Bucket("shared", undefined, { id: "acme-shared" });

// option: urn
const reports = new aws.s3.Bucket("reports");
reports.urn.apply((urn) => new aws.s3.Bucket("reports", undefined, { urn }));

// option: customTimeouts
new aws.rds.Instance("db", { instanceClass: "db.t3.micro" }, { customTimeouts: { create: "1h" } });

// option: additionalSecretOutputs
new aws.sqs.Queue("payments", {}, { additionalSecretOutputs: ["url"] });

// option: hideDiffs
const dashboard = { dashboardName: "shop", dashboardBody: "{}" };
new aws.cloudwatch.Dashboard("shop", dashboard, { hideDiffs: ["dashboardBody"] });

// option: version
new aws.s3.Bucket("pinned", {}, { version: "7.48.0" });

// option: pluginDownloadURL
new aws.s3.Bucket("mirrored", {}, { pluginDownloadURL: "https://plugins.example.com" });

// option: envVarMappings
new aws.Provider("audit", {}, { envVarMappings: { AUDIT_PROFILE: "AWS_PROFILE" } });

// option: transformations
new aws.s3.Bucket("tagged", {}, {
  transformations: [({ props, opts }) => ({ props: { ...props, tags: { team: "red" } }, opts })],
});

// option: transforms
new aws.s3.Bucket("retained", {}, {
  transforms: [({ props, opts }) => ({ props, opts: { ...opts, retainOnDelete: true } })],
});

// option: hooks
const announce = new ferrule.ResourceHook("announce", ({ name }) => console.log("created", name));
new aws.s3.Bucket("announced", {}, { hooks: { afterCreate: [announce] } });

// option: stateMigrations
const dropInputs: ferrule.StateMigration = ({ oldState: [component, ...children] }) => ({
  newState: [{ ...component, inputs: {} }, ...children],
});
new ferrule.ComponentResource("acme:web:Site", "blog", {}, { stateMigrations: [dropInputs] });
