"""A VPC with subnets, routes and a load balancer."""

import pulumi
import pulumi_aws as aws
from lab import show
from pulumi import ComponentResource, ResourceOptions

provider = aws.Provider("eu", region="eu-west-1", default_tags={"tags": {"cost_center": "42"}}, max_retries=3)


class Network(ComponentResource):
    def __init__(self, name, opts):
        super().__init__("acme:net:Network", name, None, opts)
        child = ResourceOptions(parent=self)
        zones = aws.get_availability_zones(state="available", opts=pulumi.InvokeOptions(parent=self))
        self.vpc = aws.ec2.Vpc(name, cidr_block="10.0.0.0/16", enable_dns_hostnames=True, opts=child)
        gateway = aws.ec2.InternetGateway(name, vpc_id=self.vpc.id, opts=child)
        routes = aws.ec2.RouteTable(
            name,
            vpc_id=self.vpc.id,
            routes=[{"cidr_block": "0.0.0.0/0", "gateway_id": gateway.id}],
            opts=child,
        )
        self.subnets = [
            aws.ec2.Subnet(
                zone, vpc_id=self.vpc.id, availability_zone=zone, cidr_block=f"10.0.{i}.0/24", opts=child
            )
            for i, zone in enumerate(zones.names)
        ]
        for zone, subnet in zip(zones.names, self.subnets, strict=True):
            aws.ec2.RouteTableAssociation(zone, subnet_id=subnet.id, route_table_id=routes.id, opts=child)
        self.register_outputs({"vpc": self.vpc.id})


network = Network("main", ResourceOptions(providers=[provider]))
group = aws.ec2.SecurityGroup(
    "web",
    vpc_id=network.vpc.id,
    ingress=[
        aws.ec2.SecurityGroupIngressArgs(
            protocol="tcp", from_port=443, to_port=443, cidr_blocks=["0.0.0.0/0"]
        )
    ],
    opts=ResourceOptions(ignore_changes=["tags", "name_prefix"]),
)
aws.lb.LoadBalancer(
    "web",
    subnets=[subnet.id for subnet in network.subnets],
    security_groups=[group.id],
    opts=ResourceOptions(depends_on=[network]),
)
aws.ec2.Instance(
    "web", ami="ami-1", instance_type=aws.ec2.InstanceType.T3_MICRO, root_block_device={"volume_size": 20}
)
show("port", group.ingress[0].from_port)
pulumi.export("group", group)
