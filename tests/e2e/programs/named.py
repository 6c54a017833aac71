"""Declares `OBJECTS`: by resource name, a class of `core.v1` with its arguments and aliases."""

import json
import os

import pulumi
import pulumi_kubernetes as k8s

previous = []
for name, given in json.loads(os.environ["OBJECTS"]).items():
    aliases = [eval(code) for code in given.pop("aliases", [])]
    settings = given.pop("provider", None)
    provider = settings and k8s.Provider(f"{name}-provider", **settings)
    cls = getattr(k8s.core.v1, given.pop("class", "ConfigMap"))
    options = pulumi.ResourceOptions(
        aliases=aliases, provider=provider, depends_on=previous if given.pop("waits", False) else []
    )
    previous = [cls(name, opts=options, **given)]
