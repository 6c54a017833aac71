import * as aws from "@pulumi/aws";

const opts = {};
const logs = new aws.s3.Bucket("logs", { bucket: "acme-logs" }, opts);
new aws.s3.BucketPolicy("logs-policy", { bucket: logs.id, policy: "{}" });
new aws.s3.Bucket("site", { tags: { LogsIn: logs.id } });
