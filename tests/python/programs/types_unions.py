"""Unions whose member is chosen by the value's shape."""

import typing

import pulumi
from lab import Thing


@pulumi.input_type
class DiskArgs:
    disk_size: pulumi.Input[int] = pulumi.property("diskSize")


@pulumi.input_type
class ShareArgs:
    share_name: pulumi.Input[str] = pulumi.property("shareName")


@pulumi.input_type
class MountArgs:
    source: pulumi.Input[DiskArgs | ShareArgs]
    legacy: pulumi.Input[pulumi.InputType[DiskArgs]] | None = None
    free: typing.Any = None


Thing("disk", mount=MountArgs(source={"disk_size": 1}, legacy={"disk_size": 2}, free={"disk_size": 3}))
Thing("share", mount=MountArgs(source={"share_name": "s"}))
Thing("neither", mount=MountArgs(source={"disk_size": "big"}))
