import pulumi
from pulumi.dynamic import CreateResult, Resource, ResourceProvider


class Doubler(ResourceProvider):
    def create(self, props):
        return CreateResult("doubled", {**props, "result": props["number"] * 2})


class Doubled(Resource):
    pass


doubled = Doubled(Doubler(), "doubled", {"number": 21, "result": None})
pulumi.export("result", doubled.result)
