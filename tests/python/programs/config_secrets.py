"""Secret configuration."""

import pulumi
from lab import Thing

config = pulumi.Config()
Thing(
    "a",
    password=config.require_secret("password"),
    count=config.get_secret_int("count"),
    flag=config.require_secret_bool("flag"),
    table=config.get_secret_object("table"),
    fallback=config.get_secret_float("absent", 1.5),
    absent=config.get_secret("absent"),
)
pulumi.export("marked", [pulumi.runtime.is_config_secret(f"project:{key}") for key in ("password", "name")])
