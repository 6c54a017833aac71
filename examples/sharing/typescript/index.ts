import * as aws from "@pulumi/aws";

new aws.ecs.Service(
  "web",
  { taskDefinition: "web:7", desiredCount: 2 },
  { ignoreChanges: ["desiredCount"] },
);
