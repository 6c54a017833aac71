"""Drives stacks through the Automation API, and prints what came of each as JSON."""

# isort: off
import ferrule
import pulumi

# isort: on
import asyncio
import json
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from pulumi import automation

meet = threading.Barrier(3, timeout=120)
SUFFIX = pulumi.Output.concat("-", pulumi.Output.from_input("shared").apply(str))
PROCESS = (os._exit, os.execv, signal.signal, signal.getsignal(signal.SIGINT))


def thing(name, opts=None, **props):
    return pulumi.CustomResource("lab:index:Thing", name, props, opts)


def together():
    name = pulumi.get_stack()
    first = thing(
        f"{name}-first",
        pulumi.ResourceOptions(ignore_changes=["tags."]),
        size=pulumi.Config().require_int("size"),
    )
    meet.wait()
    first.id.apply(lambda _: thing(f"{pulumi.get_stack()}-second", text=SUFFIX))
    pulumi.export("size", first.size)
    pulumi.export("token", pulumi.Config().require_secret("token"))


async def in_a_task():
    async def later():
        await asyncio.sleep(0.2)
        thing("a-second", text=SUFFIX)

    thing("a-first", size=1)
    tasks.append(asyncio.ensure_future(later()))


def in_a_thread():
    with ThreadPoolExecutor() as pool:
        pool.submit(thing, "a-first")


tasks, done = [], threading.Event()
FAULTS = {
    "exception": lambda: 1 / 0,
    "apply": lambda: thing("a-first", size=1).id.apply(lambda _: {}["missing"]),
    "exit": sys.exit,
    "thread": in_a_thread,
    "stuck": lambda: thing("a-first", size=pulumi.deferred_output()[0]),
    "timer": lambda: asyncio.get_running_loop().call_later(600, thing, "a-first"),
    "waiting thread": lambda: threading.Thread(target=done.wait).start(),
    "limit": lambda: thing("a-first", size=asyncio.get_running_loop().create_future()),
}


def deploy(name):
    stack = automation.create_stack(name, "inline", together)
    settings = {"size": str("abc".index(name) + 1), "token": f"token-{name}"}
    stack.set_all_config(
        {key: automation.ConfigValue(text, secret=key == "token") for key, text in settings.items()}
    )
    return stack, stack.up()


def failure(action):
    try:
        action()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


with ThreadPoolExecutor(3) as pool:
    deployed = dict(zip("abc", pool.map(deploy, "abc"), strict=True))
stack = deployed["a"][0]
report = {
    "outputs": {
        name: {key: [it.value, it.secret] for key, it in up.outputs.items()}
        for name, (_, up) in deployed.items()
    },
    "warned": {
        name: [f"{it}-first" for it in "abc" if f'ferrule: resource "{it}-first"' in up.stdout]
        for name, (_, up) in deployed.items()
    },
    "preview": stack.preview(program=in_a_task).change_summary,
}
stack.set_config("ferrule:waitLimit", automation.ConfigValue("1"))
report["failures"] = {name: failure(lambda it=it: stack.up(program=it)) for name, it in FAULTS.items()}
done.set()
report["outside"] = failure(lambda: thing("outside"))
report["untouched"] = (os._exit, os.execv, signal.signal, signal.getsignal(signal.SIGINT)) == PROCESS
report["same"] = ferrule.Output is pulumi.Output and pulumi.automation is automation
print(json.dumps(report))
