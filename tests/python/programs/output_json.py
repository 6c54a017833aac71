"""The JSON helpers."""

import dataclasses
import json

import pulumi
from lab import PoolArgs, Thing, show
from pulumi import Output

a = Thing("a", port=80, text='{"b": [1, 2.5], "a": null}')


@dataclasses.dataclass
class Rule:
    port: object


class Encoder(json.JSONEncoder):
    def default(self, o):
        return vars(o) if isinstance(o, Rule) else super().default(o)


show("dumps", Output.json_dumps({"z": a.port, "é": [Output.secret(1), None, (1, 2)]}))
show("options", Output.json_dumps({"b": 1, "a": a.port}, indent=2, sort_keys=True, separators=(",", ":")))
show("unknown", Output.json_dumps([a.id]))
show("encoder", Output.json_dumps([Rule(Output.secret(a.port)), Rule(a.id)], cls=Encoder))
show("default", Output.json_dumps({1, 2}, default=sorted))
show("loads", Output.json_loads(a.text))
show("to_json", Output.from_input(pulumi.runtime.to_json({"pool": [PoolArgs(pool_name="p")]})))
