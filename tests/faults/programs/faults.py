import asyncio
import multiprocessing
import os
import sys
import threading
import time

import pulumi
from pulumi import CustomResource, Output, ResourceOptions

TYPE = "lab:index:Thing"
case = os.environ["CASE"]
first = CustomResource(TYPE, "first", {"size": 1})


def fail(*_):
    raise ValueError("broken on purpose")


async def fail_later(_):
    await asyncio.sleep(0.01)
    fail()


def victim(props=None, **options):
    return CustomResource(TYPE, "victim", props, ResourceOptions(**options))


if case == "apply":
    victim({"value": first.id.apply(fail)})
elif case == "unused apply":
    first.id.apply(fail)
elif case == "async apply":
    victim({"value": first.id.apply(fail_later)})
elif case == "exported apply":
    pulumi.export("value", first.id.apply(fail))
elif case == "transformation":
    victim(transformations=[fail])
elif case == "transform":
    victim(transforms=[fail])
elif case == "hook":
    victim(hooks=pulumi.ResourceHookBinding(before_create=[pulumi.ResourceHook("guard", fail)]))
elif case == "pending input":
    victim({"value": [asyncio.get_event_loop().create_future()]})
elif case == "pending option":
    victim(depends_on=pulumi.deferred_output()[0])
elif case == "pending apply":
    Output.from_input(asyncio.get_event_loop().create_future()).apply(lambda _: victim())
elif case == "cycle":
    later, resolve = pulumi.deferred_output()
    resolve(CustomResource(TYPE, "partner", {"value": victim({"value": later}).id}).id)
elif case == "exit":
    victim({"value": first.id})
    sys.exit(0)
elif case == "execlp":
    victim({"value": first.id})
    os.execlp("true", "true")
elif case == "execve":
    victim({"value": first.id})
    os.execve(sys.executable, ["python", "-c", ""], {})
elif case == "exec in child":
    victim({"value": os.spawnlp(os.P_WAIT, "sh", "sh", "-c", "exit 7")})
elif case == "exit in apply":
    first.id.apply(lambda _: sys.exit(0))
    victim({"value": CustomResource(TYPE, "second", {"value": first.id}).id})
elif case == "thread":
    thread = threading.Thread(target=victim)
    thread.start()
    thread.join()
elif case == "late thread":
    threading.Thread(target=lambda: (time.sleep(0.5), victim())).start()
elif case in ("child that registers", "child"):

    def start_child(_):
        child = multiprocessing.get_context("fork").Process(target=print if case == "child" else victim)
        child.start()
        child.join()
        print("child exited with", child.exitcode)
        CustomResource(TYPE, "after", {})

    first.id.apply(start_child)
elif case == "dependents":
    reader = CustomResource(TYPE, "reader", {"size": first.size})
    CustomResource(TYPE, "indirect", {"value": reader.id.apply(str.upper)})
    first.id.apply(lambda _: CustomResource(TYPE, "late", {}))
    other = CustomResource(TYPE, "other", {})
    CustomResource(TYPE, "other-reader", {"value": other.id})
elif case == "many":
    for index in range(300):
        CustomResource(TYPE, f"thing-{index}", {"index": index})
