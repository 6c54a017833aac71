import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

import { serviceRole } from "./access";
import type { Database } from "./database";
import type { Network } from "./network";

export interface ServiceArgs {
  network: Network;
  cluster: aws.ecs.Cluster;
  listener: aws.lb.Listener;
  alerts: aws.sns.Topic;
  database: Database;
  priority: number;
  maxTasks: number;
}

/** A container behind the shared load balancer, with scaling and an alarm. */
export class Service extends pulumi.ComponentResource {
  constructor(name: string, args: ServiceArgs, opts?: pulumi.ComponentResourceOptions) {
    super("platform:index:Service", name, {}, opts);
    const child = { parent: this };
    const { vpcId, privateSubnets } = args.network;
    const secret = args.database.secret.id;

    const repository = new aws.ecr.Repository(name, { imageTagMutability: "IMMUTABLE" }, child);
    const logs = new aws.cloudwatch.LogGroup(name, { retentionInDays: 30 }, child);
    const role = serviceRole(
      name,
      "ecs-tasks",
      [{ actions: ["secretsmanager:GetSecretValue"], resource: secret }],
      this,
    );
    const ingress = [{ protocol: "tcp", fromPort: 8080, toPort: 8080, cidrBlocks: ["10.0.0.0/16"] }];
    const firewall = new aws.ec2.SecurityGroup(name, { vpcId, ingress }, child);
    const targets = new aws.lb.TargetGroup(
      name,
      { vpcId, port: 8080, protocol: "HTTP", targetType: "ip", healthCheck: { path: "/health" } },
      child,
    );
    const rule = new aws.lb.ListenerRule(
      name,
      {
        listenerArn: args.listener.id,
        priority: args.priority,
        conditions: [{ pathPattern: { values: [`/${name}/*`] } }],
        actions: [{ type: "forward", targetGroupArn: targets.id }],
      },
      child,
    );
    const container = {
      name,
      image: pulumi.interpolate`${repository.id}:stable`,
      portMappings: [{ containerPort: 8080 }],
      secrets: [{ name: "DATABASE_URL", valueFrom: secret }],
      logConfiguration: { logDriver: "awslogs", options: { "awslogs-group": logs.id } },
    };
    const task = new aws.ecs.TaskDefinition(
      name,
      {
        family: name,
        cpu: "512",
        memory: "1024",
        taskRoleArn: role.id,
        containerDefinitions: pulumi.jsonStringify([container]),
      },
      child,
    );
    const service = new aws.ecs.Service(
      name,
      {
        cluster: args.cluster.id,
        taskDefinition: task.id,
        desiredCount: 2,
        networkConfiguration: { subnets: privateSubnets, securityGroups: [firewall.id] },
        loadBalancers: [{ targetGroupArn: targets.id, containerName: name, containerPort: 8080 }],
      },
      { ...child, dependsOn: rule, ignoreChanges: ["desiredCount"] },
    );
    new aws.appautoscaling.Target(
      name,
      {
        serviceNamespace: "ecs",
        scalableDimension: "ecs:service:DesiredCount",
        resourceId: pulumi.interpolate`service/${args.cluster.id}/${service.id}`,
        minCapacity: 2,
        maxCapacity: args.maxTasks,
      },
      child,
    );
    new aws.cloudwatch.MetricAlarm(
      name,
      {
        namespace: "AWS/ApplicationELB",
        metricName: "HTTPCode_Target_5XX_Count",
        dimensions: { TargetGroup: targets.id },
        comparisonOperator: "GreaterThanThreshold",
        threshold: 10,
        evaluationPeriods: 3,
        alarmActions: [args.alerts.id],
      },
      child,
    );
    this.registerOutputs({});
  }
}
