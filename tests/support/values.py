"""Property values and messages as plain dicts and lists."""

import math

from google.protobuf.message import Message
from google.protobuf.struct_pb2 import ListValue, Struct, Value

SIGNATURE = "4dabf18193072939515e22adb298388d"
SECRET = "1b47061264138c4ac30d75fd1eb44270"
OUTPUT = "d0e6a833031e9bbcd3f4e8bde6ca49a4"
RESOURCE = "5cf8f73096256a8f31e491e813e4eb8e"
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"

_NAN = float("nan")  # One object, so that containers that hold it compare equal.


def secret(value):
    return {SIGNATURE: SECRET, "value": value}


def is_a(value, signature):
    return isinstance(value, dict) and value.get(SIGNATURE) == signature


def rewrite(value, change):
    """Passes every part of `value` through `change`, innermost first."""
    if isinstance(value, dict):
        value = {key: rewrite(item, change) for key, item in value.items()}
    elif isinstance(value, list):
        value = [rewrite(item, change) for item in value]
    return change(value)


def reveal(value):
    """`value` without its secret wrappers."""
    return rewrite(value, lambda part: part.get("value") if is_a(part, SECRET) else part)


def without_outputs(value):
    """`value` with each output value replaced by what it stands for."""

    def unwrap(part):
        if not is_a(part, OUTPUT):
            return part
        inner = part.get("value", UNKNOWN)
        return secret(inner) if part.get("secret") else inner

    return rewrite(value, unwrap)


def plain(message):
    """Any protobuf message as plain data. Fields keep their protocol names, and unset ones are left out."""
    if isinstance(message, Value):
        kind = message.WhichOneof("kind")
        if kind in (None, "null_value"):
            return None
        inner = getattr(message, kind)
        return _NAN if kind == "number_value" and math.isnan(inner) else plain(inner)
    if isinstance(message, Struct):
        return {key: plain(message.fields[key]) for key in sorted(message.fields)}
    if isinstance(message, ListValue):
        return [plain(item) for item in message.values]
    if isinstance(message, Message):
        return {field.name: _plain_field(field, value) for field, value in message.ListFields()}
    return message


def _plain_field(field, value):
    if field.message_type and field.message_type.GetOptions().map_entry:
        return {key: plain(value[key]) for key in sorted(value)}
    return [plain(item) for item in value] if field.is_repeated else plain(value)


def struct(properties):
    message = Struct()
    message.update(properties)
    return message
