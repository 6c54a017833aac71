"""No way of printing an output, or an error that it caused, shows a secret."""

import asyncio
import copy
import inspect
import json
import pickle
import pprint
import reprlib
import traceback

import dill
import ferrule
import pytest
import yaml
from ferrule import Output
from ferrule.testing import Stack
from lab import Box, Cluster, Thing

SECRET = "".join(["hun", "ter2"])


def attributes(value, depth=2):
    """What a debugger or an error reporter shows when an object is unfolded."""
    if not depth:
        return repr(value)
    names = (
        name
        for name in dir(value)
        if not inspect.isdatadescriptor(getattr(type(value), name, None)) or name == "_state"
    )
    return {name: attributes(getattr(value, name), depth - 1) for name in names if "__" not in name}


PRINTERS = [
    repr,
    str,
    format,
    ascii,
    vars,
    pprint.pformat,
    reprlib.repr,
    attributes,
    copy.copy,
    copy.deepcopy,
    pickle.dumps,
    dill.dumps,
    yaml.dump,
    lambda it: it.__reduce_ex__(4),
    lambda it: json.dumps(it, default=vars),
    lambda it: json.dumps(it, default=str),
    lambda it: {name: vars(part) for name, part in vars(it).items() if hasattr(part, "__dict__")},
]


def with_locals(error):
    return "".join(traceback.TracebackException.from_exception(error, capture_locals=True).format())


@pytest.mark.parametrize("printer", PRINTERS)
def test_an_output_or_its_resource(printer):
    shown = []

    async def program():
        secret = Output.secret(SECRET)
        thing = Thing("a", value=secret, box=Box("box"))
        outputs = [secret, secret.apply(str), Output.all(secret, 1), thing.value]
        for output in outputs:
            assert SECRET in str(await output.future())
        for subject in (*outputs, thing):
            try:
                shown.append(repr(printer(subject)))
            except Exception as error:
                shown.append(with_locals(error))

    Stack().plan(program)
    assert len(shown) == 5
    assert [text for text in shown if SECRET in text] == []


def test_a_task_that_waits_for_one():
    async def program():
        secret = Output.secret(SECRET).apply(str)
        waiting = asyncio.ensure_future(secret.is_known())
        await asyncio.sleep(0)
        while not waiting.done():
            assert SECRET not in repr(asyncio.all_tasks())
            await asyncio.sleep(0)

    Stack().plan(program)


async def fail_later(value):
    raise OSError("later")


@pytest.mark.parametrize(
    "failing",
    [
        lambda secret: secret.missing,
        lambda secret: secret["missing"],
        lambda secret: secret.apply(lambda value: 1 / 0),
        lambda secret: secret.apply(fail_later),
        lambda secret: Output.json_loads(secret),
        lambda secret: Output.concat(secret, 1),
        lambda secret: Output.format("{:d}", secret),
        lambda secret: Cluster("c", node_size=secret).node_size.apply(str),
        lambda secret: Thing("a", value=secret.apply(lambda value: [value, object()])),
        lambda secret: ferrule.Config().require_secret_int("token"),
    ],
)
def test_the_local_variables_of_a_traceback(failing):
    with pytest.raises(Exception) as failure:
        Stack(config={"token": SECRET}).up(lambda: failing(Output.secret(SECRET)))
    assert SECRET not in with_locals(failure.value)
    assert SECRET not in str(failure.getrepr(showlocals=True, funcargs=True))
