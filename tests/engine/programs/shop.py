"""A little of everything that ends up in state."""

from pathlib import Path

import pulumi
import pulumi_aws as aws
import pulumi_command as command
import pulumi_kubernetes as k8s
import pulumi_random as random
from pulumi import Output, ResourceOptions

package = Path(pulumi.Config.get.__code__.co_filename).parent.name
print("running on", "official" if package == "pulumi" else package)
token = pulumi.Config().require_secret("token")


class Site(pulumi.ComponentResource):
    def __init__(self, name, args, opts):
        super().__init__("shop:index:Site", name, args, opts)
        self.bucket = aws.s3.Bucket(
            name,
            bucket=f"{name}-files",
            tags={"cost_center": "web"},
            opts=ResourceOptions(parent=self, ignore_changes=["tags"], retain_on_delete=True),
        )
        aws.s3.BucketObject(
            f"{name}-index",
            bucket=self.bucket.id,
            source=pulumi.StringAsset("<h1>Shop</h1>"),
            opts=ResourceOptions(parent=self.bucket, deleted_with=self.bucket),
        )
        self.register_outputs({"bucket": self.bucket.bucket})


west = aws.Provider("west", region="eu-west-1", max_retries=3, default_tags={"tags": {"app": "shop"}})
arguments = {"pages": [], "keys": {"token": token}, "spare": [None]}
site = Site("site", arguments, ResourceOptions(providers=[west], protect=True))

group = aws.ec2.SecurityGroup(
    "web",
    ingress=[
        aws.ec2.SecurityGroupIngressArgs(
            protocol="tcp", from_port=80, to_port=80, cidr_blocks=["10.0.0.0/8"]
        ),
        {"protocol": "tcp", "from_port": 443, "toPort": 443},
    ],
    opts=ResourceOptions(
        depends_on=[site],
        aliases=[pulumi.Alias(name="www")],
        custom_timeouts=pulumi.CustomTimeouts(create="5m"),
    ),
)
function = aws.lambda_.Function(
    "checkout",
    role=Output.format("role-{0}", group.id),
    runtime=aws.lambda_.Runtime.PYTHON3D12,
    code=pulumi.AssetArchive({"main.py": pulumi.StringAsset("pass")}),
    environment={"variables": {"TOKEN": token, "PORT": group.ingress[0].from_port.apply(str)}},
)
password = random.RandomPassword("password", length=16, keepers={"token": token.apply(str.upper)})
k8s.core.v1.ConfigMap(
    "settings",
    data={"settings.json": Output.json_dumps({"bucket": site.bucket.bucket, "length": password.length})},
)
command.local.Command(
    "migrate",
    create=Output.concat("migrate --token ", token),
    triggers=[function.id, 1.5, None],
    opts=ResourceOptions(additional_secret_outputs=["triggers"], delete_before_replace=True),
)

pulumi.export("bucket", site.bucket.bucket)
pulumi.export("access", {"user": "shop", "token": token})
