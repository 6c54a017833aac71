import * as aws from "@pulumi/aws";

new aws.ecs.Service(
  "web",
  { networkConfiguration: { subnets: ["subnet-1"], securityGroups: ["sg-1"] } },
  { ignoreChanges: ["networkConfiguration.securityGroups"] },
);
