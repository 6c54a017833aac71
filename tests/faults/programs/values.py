import os

import pulumi
from pulumi import CustomResource, Output, ResourceOptions


def nested(depth, wrap=lambda inner: {"k": inner}):
    value = "core"
    for _ in range(depth):
        value = wrap(value)
    return value


def cyclic():
    value = {"items": []}
    value["items"].append(value)
    return value


VALUES = {
    "deep map": lambda: nested(200),
    "deep list": lambda: nested(200, lambda inner: [inner]),
    "long text": lambda: "x" * 50_000_000,
    "too deep": lambda: nested(100_000),
    "cyclic": cyclic,
    "exploding": lambda: nested(60, lambda inner: [inner, inner]),
    "too big": lambda: ["x" * 1_000_000] * 4000,
    "lossy": lambda: {"exact": 2**53, "integer": 2**53 + 1, "list": [0, -(2**60) - 1]},
    "surrogate": lambda: {"text": "a\ud800b"},
    "object": lambda: {"item": object()},
    "small": lambda: 1,
}
OPTIONS = {
    "protect": {"protect": "yes"},
    "ignoreChanges": {"ignore_changes": [1]},
    "parent": {"parent": "network"},
    "dependsOn": {"depends_on": ["network"]},
    "customTimeouts": {"custom_timeouts": 5},
    "unknown": {"ignore_change": ["payload"]},
}

value = VALUES[os.environ["CASE"]]()
route = os.environ.get("ROUTE")
if route == "export":
    pulumi.export("payload", value)
elif route == "invoke":
    pulumi.runtime.invoke_output("lab:index:look", {"payload": value})
else:
    if route == "output":
        value = Output.from_input(value)
    elif route == "apply":
        value = Output.from_input(value is None).apply(lambda _, result=value: result)
    opts = ResourceOptions(**OPTIONS.get(os.environ.get("OPTION"), {}))
    holder = CustomResource("lab:index:Thing", "holder", {"payload": value}, opts)
    CustomResource("lab:index:Thing", "reader", {"payload": holder.payload.apply(lambda echoed: echoed)})
