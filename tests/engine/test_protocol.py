"""Our .proto files against the protocol as the newest official SDKs know it."""

import json
import re
from importlib.resources import files
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorSet
from grpc_tools import protoc
from support.references import NEWEST
from support.rpc import ENGINE, MONITOR, resource_pb2

CORE = Path(__file__).parents[2] / "core"
OFFICIAL = resource_pb2.DESCRIPTOR.pool
#: What Ferrule doesn't speak, by reason.
LEFT_OUT = json.loads((Path(__file__).parent / "protocol-left-out.json").read_text())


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


def known_to_python(names):
    """The methods of the engine's services, and the fields or values of each of `names`."""
    known = {f"{service.full_name}.{m.name}" for service in (ENGINE, MONITOR) for m in service.methods}
    for name in names:
        try:
            members = OFFICIAL.FindMessageTypeByName(name).fields
        except KeyError:
            members = OFFICIAL.FindEnumTypeByName(name).values
        known |= {f"{name}.{member.name}" for member in members}
    return known


def known_to_node(names):
    """The same. This SDK has no descriptors, but its generated code states each field above its getter."""
    files = (NEWEST.node_modules / "@pulumi/pulumi/proto").glob("*.js")
    code = "".join(path.read_text() for path in files)
    known = {
        ".".join(found) for found in re.findall(r"'/(pulumirpc.(?:Engine|ResourceMonitor))/(\w+)'", code)
    }
    getters = re.findall(r" (\w+) = \d+;\n(?: \*.*\n)+proto\.([\w.]+)\.prototype\.get", code)
    known |= {f"{name}.{field}" for field, name in getters if name in names}
    for name, body in re.findall(r"^proto\.([\w.]+) = \{\n(.*?)^\};", code, re.MULTILINE | re.DOTALL):
        known |= {f"{name}.{value}" for value in re.findall(r"(\w+):", body) if name in names}
    return known


def test_all_that_the_newest_sdks_know_is_spoken_or_listed(ours):
    declared = dict(declarations(ours))
    names = {name for name, item in declared.items() if not getattr(item.options, "map_entry", False)}
    paths = (re.findall(r'"/(pulumirpc\.\w+)/(\w+)"', path.read_text()) for path in CORE.glob("src/**/*.rs"))
    spoken = {".".join(method) for found in paths for method in found}
    for name, item in declared.items():
        members = item.field if isinstance(item, DescriptorProto) else item.value
        spoken |= {f"{name}.{member.name}" for member in members}

    python, node = known_to_python(names), known_to_node(names)
    assert {name.rpartition(".")[0] for name in python} <= {name.rpartition(".")[0] for name in node}
    lacking = {name.removeprefix("pulumirpc.") for name in (python | node) - spoken}
    listed = {name for names in LEFT_OUT.values() for name in names}
    assert not lacking - listed, f"new in an official SDK: {sorted(lacking - listed)}"
    assert not listed - lacking, f"no longer left out: {sorted(listed - lacking)}"
