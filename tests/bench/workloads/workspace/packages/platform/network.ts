import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

/** A VPC with a public and a private subnet in each zone. */
export class Network extends pulumi.ComponentResource {
  readonly vpcId: pulumi.Output<string>;
  readonly publicSubnets: pulumi.Output<string>[] = [];
  readonly privateSubnets: pulumi.Output<string>[] = [];

  constructor(name: string, zones: string[], opts?: pulumi.ComponentResourceOptions) {
    super("platform:index:Network", name, {}, opts);
    const child = { parent: this };
    const vpcId = new aws.ec2.Vpc(name, { cidrBlock: "10.0.0.0/16", enableDnsHostnames: true }, child).id;
    const gateway = new aws.ec2.InternetGateway(name, { vpcId }, child);

    const subnet = (label: string, zone: string, block: number, route: aws.types.input.ec2.RouteTableRoute) => {
      const cidrBlock = `10.0.${block}.0/24`;
      const { id } = new aws.ec2.Subnet(label, { vpcId, availabilityZone: zone, cidrBlock }, child);
      const table = new aws.ec2.RouteTable(label, { vpcId, routes: [{ cidrBlock: "0.0.0.0/0", ...route }] }, child);
      new aws.ec2.RouteTableAssociation(label, { subnetId: id, routeTableId: table.id }, child);
      return id;
    };
    zones.forEach((zone, index) => {
      const subnetId = subnet(`${name}-public-${zone}`, zone, index, { gatewayId: gateway.id });
      const address = new aws.ec2.Eip(`${name}-${zone}`, { domain: "vpc" }, child);
      const nat = new aws.ec2.NatGateway(`${name}-${zone}`, { subnetId, allocationId: address.id }, child);
      this.publicSubnets.push(subnetId);
      this.privateSubnets.push(subnet(`${name}-private-${zone}`, zone, 100 + index, { natGatewayId: nat.id }));
    });
    this.vpcId = vpcId;
    this.registerOutputs({ vpcId });
  }
}
