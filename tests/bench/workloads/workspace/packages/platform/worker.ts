import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

import { serviceRole } from "./access";

/** A function that handles a topic's messages, through a queue. */
export class Worker extends pulumi.ComponentResource {
  readonly queue: aws.sqs.Queue;

  constructor(name: string, topic: aws.sns.Topic, code: aws.s3.Bucket, opts?: pulumi.ComponentResourceOptions) {
    super("platform:index:Worker", name, {}, opts);
    const child = { parent: this };
    const failed = new aws.sqs.Queue(`${name}-failed`, { messageRetentionSeconds: 14 * 24 * 3600 }, child);
    const redrivePolicy = pulumi.jsonStringify({ deadLetterTargetArn: failed.id, maxReceiveCount: 5 });
    this.queue = new aws.sqs.Queue(name, { redrivePolicy }, child);
    new aws.sns.TopicSubscription(name, { topic: topic.id, protocol: "sqs", endpoint: this.queue.id }, child);

    const grant = { actions: ["sqs:ReceiveMessage", "sqs:DeleteMessage"], resource: this.queue.id };
    const handler = new aws.lambda.Function(
      name,
      {
        role: serviceRole(name, "lambda", [grant], this).id,
        runtime: aws.lambda.Runtime.NodeJS22dX,
        handler: "index.handle",
        s3Bucket: code.id,
        s3Key: `${name}.zip`,
        environment: { variables: { QUEUE: this.queue.id } },
      },
      child,
    );
    new aws.lambda.EventSourceMapping(name, { eventSourceArn: this.queue.id, functionName: handler.id }, child);
    this.registerOutputs({});
  }
}
