"""The random and command packages."""

import pulumi
import pulumi_command as command
import pulumi_random as random
from lab import show
from pulumi import Output, ResourceOptions

password = random.RandomPassword("password", length=16, special=False, keepers={"rotate_on": "1"})
pet = random.RandomPet("pet", random.RandomPetArgs(length=2))
found = random.RandomId.get("found", "abc", byte_length=4)
run = command.local.Command(
    "run",
    create=Output.concat("echo ", pet.id),
    environment={"PASS_WORD": password.result},
    triggers=[found.byte_length, {"a_b": 1}],
    logging=command.local.Logging.NONE,
)
command.remote.CopyToRemote(
    "copy",
    connection={"host": "example.com", "private_key": password.result},
    source=pulumi.StringAsset("text"),
    remote_path="/tmp/x",
    opts=ResourceOptions(depends_on=[run]),
)
show("length", password.length)
pulumi.export("pet", pet)
