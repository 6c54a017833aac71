const pulumi = require("@pulumi/pulumi");
const aws = require("@pulumi/aws");
const awsx = require("@pulumi/awsx");
const { Group } = require("./lab");

const provider = new aws.Provider("eu", {
  region: "eu-west-1",
  defaultTags: { tags: { team: "core" } },
  maxRetries: 3,
});
const network = new Group("network", {}, { providers: [provider] });
const vpc = new aws.ec2.Vpc("vpc", { cidrBlock: "10.0.0.0/16" }, { parent: network });
const zones = aws.getAvailabilityZonesOutput({ state: "available" }, { parent: network });
const subnets = [0, 1].map(
  (i) =>
    new aws.ec2.Subnet(
      `subnet-${i}`,
      { vpcId: vpc.id, cidrBlock: `10.0.${i}.0/24`, availabilityZone: zones.names[i] },
      { parent: vpc },
    ),
);
const group = new aws.ec2.SecurityGroup(
  "db",
  {
    vpcId: vpc.id,
    ingress: [{ protocol: "tcp", fromPort: 5432, toPort: 5432, cidrBlocks: subnets.map((one) => one.cidrBlock) }],
  },
  { parent: network, ignoreChanges: ["ingress[*].cidrBlocks"] },
);
const database = new aws.rds.Instance(
  "db",
  {
    instanceClass: aws.rds.InstanceType.T3_Micro,
    password: new pulumi.Config().requireSecret("token"),
    vpcSecurityGroupIds: [group.id],
  },
  { provider, dependsOn: network, protect: true, ignoreChanges: ["engineVersion"] },
);
const fleet = new awsx.ec2.Vpc("fleet", { numberOfAvailabilityZones: 2, tags: { peer: vpc.id } });
module.exports = { endpoint: database.endpoint, vpc, subnets: fleet.privateSubnetIds };
