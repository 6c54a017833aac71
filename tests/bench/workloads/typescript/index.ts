import * as aws from "@pulumi/aws";

const bucket = new aws.s3.Bucket("site", { tags: { env: "dev" } });
new aws.s3.BucketVersioning("site", {
  bucket: bucket.id,
  versioningConfiguration: { status: "Enabled" },
});

export const name = bucket.bucket;
export const url = bucket.id.apply((id) => `s3://${id}`);
