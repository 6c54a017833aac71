"""Our .proto files against the descriptors in the official package."""

from importlib.resources import files
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorSet
from grpc_tools import protoc
from support.rpc import resource_pb2

CORE = Path(__file__).parents[2] / "core"
OFFICIAL = resource_pb2.DESCRIPTOR.pool


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    compiled = tmp_path_factory.mktemp("proto") / "descriptors"
    folders = [f"-I{CORE / 'proto'}", f"-I{files('grpc_tools') / '_proto'}"]
    sources = [path.name for path in (CORE / "proto").glob("*.proto")]
    assert protoc.main(["protoc", *folders, f"--descriptor_set_out={compiled}", *sources]) == 0
    return FileDescriptorSet.FromString(compiled.read_bytes()).file


def declarations(files):
    """Each message and enum with its full name, nested ones included."""
    pending = [(f.package, item) for f in files for item in (*f.message_type, *f.enum_type)]
    while pending:
        scope, item = pending.pop()
        name = f"{scope}.{item.name}"
        yield name, item
        if isinstance(item, DescriptorProto):
            pending += [(name, nested) for nested in (*item.nested_type, *item.enum_type)]


def fields(message):
    def oneof(field):
        return message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else None

    return {(f.name, f.number, f.label, f.type, f.type_name, oneof(f)) for f in message.field}


def test_every_field_has_the_official_name_number_and_type(ours):
    messages = {name: item for name, item in declarations(ours) if isinstance(item, DescriptorProto)}
    assert "pulumirpc.RegisterResourceRequest" in messages
    for name, message in messages.items():
        official = DescriptorProto()
        OFFICIAL.FindMessageTypeByName(name).CopyToProto(official)
        assert fields(message) <= fields(official), name


def test_every_enum_value_has_the_official_name_and_number(ours):
    enums = {name: item for name, item in declarations(ours) if not isinstance(item, DescriptorProto)}
    assert "pulumirpc.LogSeverity" in enums
    # Older engines send it for a skipped resource. The current descriptors no longer name it.
    retired = {("SKIP", 2)}
    for name, enum in enums.items():
        official = {(value.name, value.number) for value in OFFICIAL.FindEnumTypeByName(name).values}
        assert {(value.name, value.number) for value in enum.value} - retired <= official, name
