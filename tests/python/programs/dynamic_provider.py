"""Dynamic resources, whose pickled provider is an input."""

import json

import pulumi
from lab import Thing, show
from pulumi import Output, dynamic

source = Thing("source", token="t")
prefix = Output.secret("captured")


class Counter(dynamic.ResourceProvider):
    def create(self, props):
        pulumi.log.info(json.dumps({"b": 1, "a": pulumi.Config().name}))
        return dynamic.CreateResult("id", {**props, "prefix": prefix.get()})


class Open(dynamic.ResourceProvider):
    serialize_as_secret_always = False

    def diff(self, _id: pulumi.Input[str], olds: pulumi.Inputs, news) -> Output[int]:
        return dynamic.DiffResult(changes=olds != news)


class Named(dynamic.Resource, module="custom", name="Named"):
    total: Output[int]


class Plain(dynamic.Resource):
    pass


show("total", Named(Counter(), "named", {"total": 2, "token": source.token}).total)
Plain(Open(), "plain", {})
