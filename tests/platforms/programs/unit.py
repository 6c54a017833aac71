"""The testing API: a function and a project on a test stack, and mocks."""

import asyncio

import ferrule
from ferrule.testing import Stack


def database(zone):
    ferrule.CustomResource("lab:index:Thing", "db", {"zone": zone})


stack = Stack(rules={"lab:index:Thing": {"forceNew": ["zone"]}})
stack.up(lambda: database("a"))
print(*stack.plan(lambda: database("b")).ops("db"))

stack = Stack.from_project("shop", rules={"random:index/randomPet:RandomPet": {}})
stack.up()
print(*stack.plan().ops("pét"), *stack.plan(config={"tier": "db"}).ops("pét"))


class Mocks(ferrule.runtime.Mocks):
    def new_resource(self, args):
        return f"mocked-{args.name}", args.inputs

    def call(self, args):
        return {}


ferrule.runtime.set_mocks(Mocks())


async def mocked(name):
    print(await ferrule.CustomResource("lab:index:Thing", name, {}).id.future())


# One run, and a loop for each test.
asyncio.run(mocked("db"))
asyncio.run(mocked("cache"))
