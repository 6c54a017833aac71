import { CustomResource } from "ferrule";

const BUCKET = "aws:s3/bucket:Bucket";

class Aws extends CustomResource {}

export function buckets(name: string): void {
    const logs = new Aws(BUCKET, "logs", { bucket: name }, { deleteBeforeReplace: true });
    new Aws("aws:s3/bucketPolicy:BucketPolicy", "logs-policy", { bucket: logs.id });
    new Aws(BUCKET, "site", { bucket: "example-site", tags: { LogsIn: logs.id } });
}
