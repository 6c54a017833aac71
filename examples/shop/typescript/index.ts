import * as aws from "@pulumi/aws";

new aws.rds.Instance("db", { engine: "postgres", instanceClass: "db.t3.micro" });
new aws.s3.Bucket("uploads");
new aws.ecs.Service("web", { desiredCount: 2 });
