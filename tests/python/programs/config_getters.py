"""Typed configuration."""

import pulumi

config = pulumi.Config()
pulumi.export("plain", [config.require("name"), config.get("absent", "fallback"), config.get("absent")])
pulumi.export(
    "typed",
    repr(
        [
            config.require_int("count"),
            config.get_float("count"),
            config.get_bool("flag"),
            config.get_int("absent", 0),
        ]
    ),
)
pulumi.export("object", config.require_object("table"))
pulumi.export("other", [pulumi.Config("aws").get("region"), config.full_key("k"), config.get("fromEnv")])
for read in (lambda: config.require("absent"), lambda: config.get_int("name")):
    try:
        read()
    except pulumi.RunError as error:
        pulumi.export(type(error).__name__, error.key)
