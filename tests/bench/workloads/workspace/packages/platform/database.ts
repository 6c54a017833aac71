import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

import type { Network } from "./network";

/** An encrypted Postgres instance, with its address in a secret. */
export class Database extends pulumi.ComponentResource {
  readonly secret: aws.secretsmanager.Secret;

  constructor(name: string, network: Network, opts?: pulumi.ComponentResourceOptions) {
    super("platform:index:Database", name, {}, opts);
    const child = { parent: this };
    const key = new aws.kms.Key(name, { enableKeyRotation: true }, child);
    const subnets = new aws.rds.SubnetGroup(name, { subnetIds: network.privateSubnets }, child);
    const instance = new aws.rds.Instance(
      name,
      {
        engine: "postgres",
        instanceClass: aws.rds.InstanceType.T3_Medium,
        allocatedStorage: 50,
        storageEncrypted: true,
        kmsKeyId: key.id,
        dbSubnetGroupName: subnets.id,
      },
      { ...child, protect: true, ignoreChanges: ["engineVersion"] },
    );
    this.secret = new aws.secretsmanager.Secret(name, { kmsKeyId: key.id }, child);
    const secretString = pulumi.secret(pulumi.interpolate`postgres://${instance.id}/${name}`);
    new aws.secretsmanager.SecretVersion(name, { secretId: this.secret.id, secretString }, child);
    this.registerOutputs({});
  }
}
