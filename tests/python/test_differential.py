"""Seeded random programs that keep changing their inputs and options send the official SDK's requests.

Each change happens at a moment that the program's own logic fixes, never in a race with the engine: before
it yields, after it has waited for a resource, or just before it opens a gate that something else waits for.
"""

import random

import pytest
from support import assert_parity, write_program

SCENES = 12
PRELUDE = """
import asyncio
import pulumi
from pulumi import Alias, CustomTimeouts, Output, ResourceOptions

@pulumi.input_type
class Spec:
    disk_size: int = pulumi.property("diskSize", default=None)
    parts: list = None

def thing(name, props, opts=None):
    return pulumi.CustomResource("lab:index:Thing", name, props, opts)

def marking(mark):
    def transform(args):
        return pulumi.ResourceTransformResult({**args.props, mark: True}, args.opts)
    return transform

def renaming(mark):
    def transformation(args):
        if mark in args.name:
            return pulumi.ResourceTransformationResult({**args.props, "seen": mark}, args.opts)
    return transformation

async def pause():
    # Each answer takes turns of the loop, so all that isn't held up is read, however slow the machine is.
    for _ in range(3):
        await thing(f"pause-{next(numbers)}", {}).urn.future()

numbers = iter(range(10**6))
"""


class Scene:
    """Writes one async function, in which a few resources share mutable values."""

    def __init__(self, seed, name):
        self.random, self.name, self.count = random.Random(f"{seed} {name}"), name, 0
        self.lines = [
            "gate = asyncio.get_running_loop().create_future()",
            f"free = thing('{name}-free', {{'v': 1}})",
            f"held = thing('{name}-held', {{'v': gate}})",
            f"group = pulumi.ComponentResource('lab:index:Group', '{name}-group', {{'v': gate}})",
            "await free.urn.future()",
            "items, table, spec = [0], {'a': 0, 'b': 0}, Spec(disk_size=0, parts=[])",
            "paths, aliases, after, timeouts = ['a'], [Alias(name='old')], [], CustomTimeouts(create='1m')",
            "opts, made = ResourceOptions(), []",
        ]

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        self.count += 1
        return self.count

    def value(self, depth=2):
        leaf = self.pick(
            "items", "table", "spec", "items", "table", "1", "gate", "held.id", "held", "free.id"
        )
        if not depth or self.random.random() < 0.4:
            return leaf
        a, b = self.value(depth - 1), self.value(depth - 1)
        return self.pick(
            f"[{a}, {b}]",
            f"{{'x': {a}, 'y': {b}}}",
            f"Spec(parts=[{a}, {b}])",
            f"Output.from_input([{a}, {b}])",
            # Officially, an apply on a shared output can add dependencies to the output's other users.
            f"Output.all(held.id).apply(lambda _: {a})",
        )

    def options(self):
        choices = [
            "ignore_changes=paths",
            "replace_on_changes=paths",
            "aliases=aliases",
            "custom_timeouts=timeouts",
        ]
        choices += [
            "parent=group",
            "deleted_with=held",
            self.pick("depends_on=after", "depends_on=[held]", "depends_on=free"),
        ]
        choices += [f"transforms=[marking('own{self.number()}')]"]
        written = f"ResourceOptions({', '.join(self.random.sample(choices, self.random.randrange(4)))})"
        return self.pick(written, written, f"opts.merge({written})", "opts")

    def construct(self):
        props = ", ".join(f"'k{n}': {self.value()}" for n in range(self.random.randint(1, 3)))
        return f"made.append(thing('{self.name}-{self.number()}', {{{props}}}, {self.options()}))"

    def change(self):
        n = self.number()
        return self.pick(
            f"items.append({n})",
            f"items.__setitem__(0, {n})",
            f"table.update({self.pick('a', 'b')}={n})",
            f"setattr(spec, 'disk_size', {n})",
            f"spec.parts.append({n})",
            f"paths.append('p{n}')",
            f"aliases.append(Alias(name='old{n}'))",
            "after.append(free)",
            f"setattr(timeouts, 'create', '{n}m')",
            f"setattr(opts, '{self.pick('protect', 'retain_on_delete')}', True)",
            "setattr(opts, 'ignore_changes', paths)",
        )

    def burst(self, *kinds):
        return [self.pick(*kinds)() for _ in range(self.random.randint(2, 6))]

    def write(self):
        lines = [*self.lines, *self.burst(self.construct, self.construct, self.change)]
        lines.append(f"table['added{self.number()}'] = items")
        if self.random.random() < 0.3:
            lines.append(f"pulumi.runtime.register_stack_transformation(renaming('{self.name}'))")
        for _ in range(self.random.randint(1, 2)):
            burst = self.burst(self.construct, self.change, self.change)
            lines.append("await pause()")
            lines += self.pick(
                burst, [f"await Output.all(free.id).apply(lambda _: [{', '.join(burst)}] and None).future()"]
            )
        lines += ["await pause()", *self.burst(self.change), "gate.set_result('open')"]
        lines += [
            "await Output.all(group.urn, held.urn, *[it.urn for it in made]).future()",
            *self.burst(self.change),
        ]
        return f"async def {self.name}():\n" + "".join(f"    {line}\n" for line in lines)


def program(seed):
    names = [f"scene{n:02}" for n in range(SCENES)]
    steps = [f"await {name}()" for name in names]
    # A stack transform comes early or late, with a resource that is still unsent before it and one after it.
    for place in sorted(random.Random(seed).sample(range(SCENES + 1), 2), reverse=True):
        add = f"pulumi.runtime.register_resource_transform(marking('stack{place}'))"
        steps.insert(
            place, f"thing('before{place}', {{}}); {add}; await thing('after{place}', {{}}).urn.future()"
        )
    main = "async def main():\n" + "".join(f"    {step}\n" for step in steps)
    return "\n".join([PRELUDE, *(Scene(seed, name).write() for name in names), main, "pulumi.run(main)\n"])


@pytest.mark.parametrize("seed", range(4))
def test_changes_before_and_after_the_constructor(tmp_path, seed):
    official, _ = assert_parity(
        write_program(tmp_path, {"__main__.py": program(seed)}), preview=seed % 4 == 3
    )
    assert len(official.monitor.registered()) > 8 * SCENES
