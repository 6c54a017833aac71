"""A provider package's resource, with one path that works and one that is misspelt."""

import pulumi
import pulumi_random as random

options = pulumi.ResourceOptions(replace_on_changes=["keepers.tier"], ignore_changes=["seperator"])
pet = random.RandomPet("pét", keepers={"tier": pulumi.Config().require("tier")}, opts=options)
pulumi.export("name", pet.id)
