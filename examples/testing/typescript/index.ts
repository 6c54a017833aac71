import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const size = new pulumi.Config().get("size") ?? "db.t3.micro";
new aws.rds.Instance("db", { engine: "postgres", instanceClass: size });
