"""Random nested values with outputs, secrets, unknowns, awaitables and resources, from the seed SEED."""

import os
import random

import pulumi
from lab import Group, PoolArgs, Remote, Thing, show
from pulumi import Output

choose = random.Random(int(os.environ["SEED"]))
sources = [Thing(f"source-{i}", n=i, items=[i, {"k": Output.secret(i)}]) for i in range(3)]


async def later(it):
    return it


def behind_apply(it):
    # The official SDK would add what is inside `it` to the dependencies of a shared source.
    return Output.all(choose.choice(sources).n).apply(lambda _: it)


def leaf():
    source = choose.choice(sources)
    plain = [None, True, 0, -1.5, 2**40, "", "tëxt", [], {}, pulumi.StringAsset("a")]
    return choose.choice([*plain, source, source.id, source.urn, source.n, source.items])


def value(depth):
    if depth == 0 or choose.random() < 0.15:
        return leaf()
    children = range(choose.randint(1, 3))
    shapes = [
        lambda: [value(depth - 1) for _ in children],
        lambda: tuple(value(depth - 1) for _ in children),
        lambda: {f"key_{i}": value(depth - 1) for i in children},
        lambda: Output.secret(value(depth - 1)),
        lambda: Output.unsecret(Output.from_input(value(depth - 1))),
        lambda: Output.all(*[value(depth - 1) for _ in children]),
        lambda: behind_apply(value(depth - 1)),
        lambda: later(value(depth - 1)),
        lambda: PoolArgs(pool_name="pool", node_labels={"any_key": choose.choice(sources).id}),
    ]
    return choose.choice(shapes)()


for index in range(60):
    resource = choose.choice([Thing, Thing, Group, Remote])(f"random-{index}", a=value(4), b=value(2))
    show(f"echo-{index}", resource.a)
