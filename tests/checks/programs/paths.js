// Makes each resource in the variable CASES, with its provider package's class.

const aws = require("@pulumi/aws");
const kubernetes = require("@pulumi/kubernetes");

const CLASSES = {
  service: aws.ecs.Service,
  group: aws.autoscaling.Group,
  database: aws.rds.Instance,
  connection: aws.glue.Connection,
  deployment: kubernetes.apps.v1.Deployment,
  map: kubernetes.core.v1.ConfigMap,
};

for (const [name, [kind, inputs, options]] of Object.entries(JSON.parse(process.env.CASES))) {
  new CLASSES[kind](name, inputs, options);
}
