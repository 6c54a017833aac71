"""Only type-checked. Each line that ends in `# wrong` must be an error, and no other."""

import ferrule
import pulumi
import pulumi_random as random
from pulumi.resource import ResourceOptions


class Pets(ferrule.ComponentResource):
    def __init__(self, name: str, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("shop:index:Pets", name, None, opts)
        options = ferrule.ResourceOptions(parent=self, ignore_all_except=["length"])
        self.pet = random.RandomPet(name, prefix=ferrule.Output.concat(name, "-"), opts=options)


def protect(args: pulumi.ResourceTransformArgs) -> ferrule.ResourceTransformResult:
    options = ResourceOptions.merge(args.opts, ferrule.ResourceOptions(protect=True))
    return pulumi.ResourceTransformResult(args.props, options)


ferrule.require()
pulumi.runtime.register_resource_transform(protect)
provider = random.Provider("random")
pets = Pets("pets", pulumi.ResourceOptions(descendants=[{"type": "random:*", "ignore_changes": ["keepers"]}]))
seed = random.RandomInteger(
    "seed",
    min=1,
    max=3,
    opts=ferrule.ResourceOptions(
        provider=provider,
        depends_on=[pets, pets.pet],
        custom_timeouts=pulumi.CustomTimeouts(create="1m"),
        descendants=[{"type": "*", "delete_before_replace": True}],
        ignore_all_except=["min"],
    ),
)
result: ferrule.Output[int] = seed.result
stack: pulumi.automation.Stack = pulumi.automation.select_stack("dev", work_dir=".")

text: pulumi.Output[str] = seed.result  # wrong
random.RandomPet("a", opts=ferrule.ResourceOptions(ignore_all_exept=["length"]))  # wrong
random.RandomPet("b", opts=pulumi.ResourceOptions(ignore_change=["length"]))  # wrong
random.RandomPet("c", opts=ferrule.ResourceOptions(descendants=[{"type": "*", "ignore": ["a"]}]))  # wrong
random.RandomPet("d", opts=ferrule.InvokeOptions())  # wrong
