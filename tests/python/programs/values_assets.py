"""Assets and archives, there and back."""

import pathlib

import pulumi
from lab import Thing, show

inner = pulumi.AssetArchive({"a.txt": pulumi.StringAsset("a"), "dir": pulumi.FileArchive("./dir")})
thing = Thing(
    "files",
    file=pulumi.FileAsset(pathlib.Path("main.txt")),
    remote=pulumi.RemoteAsset("https://example.com/a"),
    bundle=pulumi.AssetArchive({"inner": inner}),
    packed=[pulumi.RemoteArchive("https://example.com/a.zip")],
)
for name in ("file", "remote", "bundle", "packed"):
    show(name, getattr(thing, name))
pulumi.export("asset", pulumi.StringAsset("exported"))
